"""An object's regions, and the vector of shape and texture that describes each in a frame."""

import cmath
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from livetrack.arca.alignment import Aligner
from livetrack.detector.model import Model
from livetrack.shape.similarity import as_points

HEAD_THRESHOLD = 6.0
_MAX_NAME = 40
_TAKEN = {"version", "t", "landmarks", "U", "V", "mask", "costs"}  # the other keys of analysis.npz
_TEXTURE_WEIGHT = 10.0  # an RMS change of 0.1 in contrast counts as a unit of movement


class Layout(NamedTuple):
    """What a region is made of."""

    points: list[int]
    slots: int
    reach: float  # how far from the points its pixels lie, in crop pixels
    threshold: float
    thinning: int = 1  # one pixel in this many is used


class Region(NamedTuple):
    """A region's place among the points, the pixels and the description."""

    points: np.ndarray
    near: np.ndarray  # which of the grid's pixels are round them
    span: slice  # of the vector that describes the whole face
    generic: np.ndarray  # (slots, length) orthonormal: the commonest movements of faces at large
    threshold: float  # the size of a feature at which an expression has begun
    shares: np.ndarray  # (the model's points,): takes the mean of this region's


class Regions:
    """Describes a frame so that a region's norm is about its RMS move.

    Warping to the mean shape takes most of an expression out of the texture, so shape joins it.
    `measure` maps a shape's deviation from the mean to the moves that count, in the features' unit.
    """

    def __init__(
        self, model: Model, aligner: Aligner, layouts: dict[str, Layout], measure: np.ndarray
    ) -> None:
        mean = model.reference.shape
        moves = np.zeros((0, len(mean)), complex)
        if model.head and model.expression:
            scale = np.ptp(mean.real) / np.ptp(model.head.shape[: len(mean), 0])
            moves = scale * model.expression.moves
        moves = as_points(moves).reshape(len(moves), 2 * len(mean)) @ measure.T
        self._reference, self._measure = model.reference, measure.astype(np.float32)
        self.phased = tuple(layouts)
        covariance = measure @ model.shape.covariance @ measure.T
        self.by_name: dict[str, Region] = {}
        sources: list[int] = []
        weights: list[float] = []
        for name, (points, slots, reach, threshold, thinning) in layouts.items():
            coordinates = coordinates_of(points)
            near = np.abs(aligner.warp.pixels - mean[points, None]).min(axis=0) < reach
            pixels = np.flatnonzero(near * aligner.mask)[::thinning]
            start = len(sources)
            sources += [*coordinates, *(2 * len(mean) + pixels)]
            weights += [len(points) ** -0.5] * len(coordinates)
            weights += [_TEXTURE_WEIGHT * max(len(pixels), 1) ** -0.5] * len(pixels)
            modes = np.linalg.eigh(covariance[np.ix_(coordinates, coordinates)])[1].T[::-1][:slots]
            # Positive is outwards: opening, widening and raising.
            outwards = mean[points] - 0.7 * mean[points].mean() - 0.3 * model.reference.centre
            modes *= np.sign(modes @ as_points(outwards).ravel())[:, None]
            generic = np.pad(modes, ((0, 0), (0, len(pixels)))).astype(np.float32)
            self.by_name[name] = Region(
                np.array(points),
                near,
                slice(start, len(sources)),
                generic,
                threshold,
                np.bincount(points, minlength=len(model.mean_points)).astype("f4") / len(points),
            )
        parts = list(self.by_name.values())
        self.lengths = np.array([*(part.span.stop - part.span.start for part in parts), 3])
        """Of each region's span, and of the head's."""
        entries = [part.span.start + np.arange(2 * len(part.points)) for part in parts]
        self.shape_entries = np.concatenate(entries)
        """Which entries of a description are of shape."""
        by_entry = moves[:, np.take(sources, self.shape_entries)] * np.take(
            weights, self.shape_entries
        )
        blocks = np.array([by_entry * np.isin(self.shape_entries, each) for each in entries])
        self.expression_moves = blocks.reshape(-1, len(self.shape_entries))
        """(regions * axes, shape entries): what a unit of each axis does to each region."""
        effects = np.linalg.norm(blocks, axis=2)
        self.axes_of = effects > 0.5 * effects[1:].max(axis=0, initial=1e-9)
        """(regions, axes): which axes of expression move each region."""
        self.head = slice(len(sources), len(sources) + 3)
        self._sources = np.array([*sources, -3, -2, -1])
        self._weights = np.array([*weights, 1, 1, 1], np.float32)

    def describe(self, normalised: np.ndarray, roll: float, texture: np.ndarray) -> np.ndarray:
        """The regions' spans, then `head`: how far the nose and eyes have swung with the head."""
        moves = self._moves(normalised)
        turn = self._turn(normalised)
        head = np.array([turn.real, turn.imag, 50 * roll], np.float32)
        vector = np.concatenate([moves, texture, head]).take(self._sources)
        vector *= self._weights
        return vector

    def _moves(self, normalised: np.ndarray) -> np.ndarray:
        return self._measure.dot((normalised - self._reference.shape).astype("c8").view("f4"))

    def _turn(self, normalised: np.ndarray) -> complex:
        return 0j

    def tension(self, shape: np.ndarray) -> dict[str, float]:
        """How far each region of a shape is from rest. Nothing is known of how an object rests."""
        return dict.fromkeys(self.by_name, 0.0)

    def describe_all(self, shapes: np.ndarray, textures: np.ndarray) -> Iterator[np.ndarray]:
        """For shapes in a picture's pixels."""
        for shape, texture in zip(shapes, textures, strict=True):
            similarity = self._reference.onto(shape)
            yield self.describe(similarity.undo(shape), cmath.phase(similarity.linear), texture)


def one_region(model: Model, aligner: Aligner, name: str) -> Regions:
    """For an object that is not a face. A unit is about 1% of its size."""
    mean = model.reference.shape
    layout = Layout(list(range(len(mean))), min(6, 2 * len(mean) - 4), 12.0, 3.0, thinning=2)
    percent = 100 / np.ptp(as_points(mean), axis=0).max()
    return Regions(model, aligner, {name: layout}, percent * np.eye(2 * len(mean)))


def is_region_name(name: str) -> bool:
    """It goes into column titles, file keys and OSC addresses."""
    return re.fullmatch(rf"\w[\w -]{{0,{_MAX_NAME - 1}}}", name) is not None and name not in _TAKEN


def coordinates_of(points: list[int]) -> np.ndarray:
    """Where those points' x and y are, in a shape that is flattened to x0, y0, x1, ..."""
    return (2 * np.array(points)[:, None] + (0, 1)).ravel()
