"""The face's regions, and the vector of shape and texture that describes each in a frame."""

import cmath
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from livetrack.arca.alignment import Aligner
from livetrack.shape import ibug
from livetrack.shape.model import ShapeModel
from livetrack.shape.similarity import as_points

_MOUTH = [*ibug.OUTER_LIPS, *ibug.INNER_LIPS]
_EYES = [*ibug.RIGHT_EYE, *ibug.LEFT_EYE]
_BROWS = [*ibug.RIGHT_BROW, *ibug.LEFT_BROW]
# name: (landmarks, slots, how far from them its pixels lie in crop pixels, threshold)
_REGIONS = {
    "face": (_BROWS + _EYES + _MOUTH, 6, 12.0, 3.0),
    "mouth": (_MOUTH, 4, 9.0, 3.5),
    "eyes": (_EYES, 4, 4.0, 1.5),
    "brows": (_BROWS, 4, 5.0, 2.5),
}
PHASED = ("mouth", "eyes", "brows")
HEAD_THRESHOLD = 6.0
# What few faces at rest go beyond, in % of the eye distance: the gap between the lips, the mouth's
# width, the eyelids' gap (from above) and the brows' height
_RESTING_LIMITS = np.array([1.5, 62.0, -6.0, 28.5])
# Points that expression hardly moves: the temples, the nose and the corners of the eyes
_STEADY = [0, 1, 15, 16, 27, 28, 29, 30, 33, 36, 39, 42, 45]
_STEADY_NOISE = 0.7  # crop pixels
_SIDEWAYS = 0.4  # eyes and brows move up and down; sideways it is mostly gaze and light
_TEXTURE_WEIGHT = 10.0  # an RMS change of 0.1 in contrast counts as a unit of movement


class Region(NamedTuple):
    points: np.ndarray
    near: np.ndarray  # which of the grid's pixels are round them
    span: slice  # of the vector that describes the whole face
    generic: np.ndarray  # (slots, length) orthonormal: the commonest movements of faces at large
    threshold: float  # the size of a feature at which an expression has begun


class Description(NamedTuple):
    vector: np.ndarray
    strain: dict[str, float]  # how far each region is beyond what faces at rest look like


class Regions:
    """Describes a frame so that a region's norm is about its RMS move, in % of the eye distance.

    Warping to the mean shape takes most of an expression out of the texture, so shape joins it.
    """

    def __init__(self, model: ShapeModel, aligner: Aligner) -> None:
        mean = model.reference.shape
        right, left = mean[list(ibug.OUTER_EYE_CORNERS)]
        self._percent = 100 / abs(left - right)
        self._reference, self._unposed = model.reference, _without_pose(model) * self._percent
        self._unposed[2 * np.array(_BROWS + _EYES)] *= _SIDEWAYS
        self._gauges = _gauges(len(mean))
        self._slack = _RESTING_LIMITS - self._gauges @ as_points(mean).ravel() * self._percent
        covariance = self._unposed @ model.covariance @ self._unposed.T
        self.by_name: dict[str, Region] = {}
        sources: list[int] = []
        weights: list[float] = []
        for name, (points, slots, reach, threshold) in _REGIONS.items():
            coordinates = _coordinates(points)
            near = np.abs(aligner.warp.pixels - mean[points, None]).min(axis=0) < reach
            pixels = np.flatnonzero(near * aligner.mask)[:: 2 if name == "face" else 1]
            start = len(sources)
            sources += [*coordinates, *(2 * len(mean) + pixels)]
            weights += [len(points) ** -0.5] * len(coordinates)
            weights += [_TEXTURE_WEIGHT * len(pixels) ** -0.5] * len(pixels)
            modes = np.linalg.eigh(covariance[np.ix_(coordinates, coordinates)])[1].T[::-1][:slots]
            # Positive is outwards: opening, widening and raising.
            outwards = mean[points] - 0.7 * mean[points].mean() - 0.3 * model.reference.centre
            modes *= np.sign(modes @ as_points(outwards).ravel())[:, None]
            generic = np.pad(modes, ((0, 0), (0, len(pixels)))).astype(np.float32)
            self.by_name[name] = Region(
                np.array(points), near, slice(start, len(sources)), generic, threshold
            )
        self.head = slice(len(sources), len(sources) + 3)
        self._sources = np.array([*sources, -3, -2, -1])
        self._weights = np.array([*weights, 1, 1, 1], np.float32)

    def describe(self, normalised: np.ndarray, roll: float, texture: np.ndarray) -> Description:
        """The regions' spans, then `head`: how far the nose and eyes have swung with the head."""
        shape = self._unposed.dot((normalised - self._reference.shape).view(np.float64))
        turn = self._percent * (
            normalised.item(30) - (normalised.item(1) + normalised.item(15)) / 2
        )
        parts = [shape, texture, (turn.real, turn.imag, 50 * roll)]
        vector = np.concatenate(parts, dtype=np.float32).take(self._sources)
        gap, width, lids, brows = np.maximum(self._gauges.dot(shape) - self._slack, 0).tolist()
        strain = {"mouth": gap + width, "eyes": 2 * lids, "brows": brows}
        return Description(vector * self._weights, strain | {"face": sum(strain.values())})

    def describe_all(self, shapes: np.ndarray, textures: np.ndarray) -> Iterator[Description]:
        """For shapes in a picture's pixels."""
        for shape, texture in zip(shapes, textures, strict=True):
            pose = self._reference.onto(shape)
            yield self.describe(pose.undo(shape), cmath.phase(pose.linear), texture)


regions_of = lru_cache(maxsize=4)(Regions)


def _coordinates(points: list[int]) -> np.ndarray:
    return (2 * np.array(points)[:, None] + (0, 1)).ravel()


def _gauges(points: int) -> np.ndarray:
    """The linear measures that _RESTING_LIMITS bounds."""
    gauges = np.zeros((4, points, 2))
    spans = (
        (ibug.UPPER_LIP, ibug.LOWER_LIP, 1),
        ([48], [54], 0),
        (ibug.LOWER_LIDS, ibug.UPPER_LIDS, 1),
        (_BROWS, [36, 39, 42, 45], 1),
    )
    for gauge, (start, end, axis) in zip(gauges, spans, strict=True):
        gauge[start, axis], gauge[end, axis] = -1 / len(start), 1 / len(end)
    return gauges.reshape(4, -1)


def _without_pose(model: ShapeModel) -> np.ndarray:
    """The linear map that removes what the steady points predict: head pose above all."""
    rigid = model.reference.rigid_basis()
    covariance = model.covariance + 1e4 * rigid @ rigid.T
    steady = _coordinates(_STEADY)
    among = covariance[np.ix_(steady, steady)] + _STEADY_NOISE**2 * np.eye(len(steady))
    unposed = np.eye(len(covariance))
    unposed[:, steady] -= np.linalg.solve(among, covariance[steady]).T
    return unposed
