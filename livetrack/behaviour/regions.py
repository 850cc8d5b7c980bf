"""The face's regions, and the vector of shape and texture that describes each in a frame."""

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
# name: (landmarks, slots, how far from them its pixels lie, in crop pixels)
_REGIONS = {
    "face": (_BROWS + _EYES + _MOUTH, 6, 12.0),
    "mouth": (_MOUTH, 4, 9.0),
    "eyes": (_EYES, 4, 4.0),
    "brows": (_BROWS, 4, 5.0),
}
# Points that expression hardly moves: the temples, the nose and the corners of the eyes
_STEADY = [0, 1, 15, 16, 27, 28, 29, 30, 33, 36, 39, 42, 45]
_STEADY_NOISE = 0.7  # crop pixels
_TEXTURE_WEIGHT = (
    12.0  # an RMS change of 0.1 in contrast counts as a move of 1.2% of the eye distance
)


class Region(NamedTuple):
    points: np.ndarray
    span: slice  # of the vector that describes the whole face
    generic: np.ndarray  # (slots, length) orthonormal: the commonest movements of faces at large


class Regions:
    """Describes a frame so that a region's norm is about its RMS move, in % of the eye distance.

    Warping to the mean shape takes most of an expression out of the texture, so shape joins it.
    """

    def __init__(self, model: ShapeModel, aligner: Aligner) -> None:
        mean = model.reference.shape
        right, left = mean[list(ibug.OUTER_EYE_CORNERS)]
        self._mean, self._unposed = mean, _without_pose(model) * 100 / abs(left - right)
        covariance = self._unposed @ model.covariance @ self._unposed.T
        outwards = as_points(mean - model.reference.centre).ravel()
        self.by_name: dict[str, Region] = {}
        sources: list[int] = []
        weights: list[float] = []
        for name, (points, slots, reach) in _REGIONS.items():
            coordinates = _coordinates(points)
            near = np.abs(aligner.warp.pixels - mean[points, None]).min(axis=0) < reach
            pixels = np.flatnonzero(near * aligner.mask)[:: 2 if name == "face" else 1]
            start = len(sources)
            sources += [*coordinates, *(2 * len(mean) + pixels)]
            weights += [len(points) ** -0.5] * len(coordinates)
            weights += [_TEXTURE_WEIGHT * len(pixels) ** -0.5] * len(pixels)
            modes = np.linalg.eigh(covariance[np.ix_(coordinates, coordinates)])[1].T[::-1][:slots]
            modes *= np.sign(modes @ outwards[coordinates])[:, None]
            generic = np.pad(modes, ((0, 0), (0, len(pixels)))).astype(np.float32)
            self.by_name[name] = Region(np.array(points), slice(start, len(sources)), generic)
        self._sources, self._weights = np.array(sources), np.array(weights, np.float32)

    def describe(self, normalised: np.ndarray, texture: np.ndarray) -> np.ndarray:
        shape = self._unposed.dot((normalised - self._mean).view(np.float64))
        return (
            np.concatenate([shape, texture], dtype=np.float32).take(self._sources) * self._weights
        )


regions_of = lru_cache(maxsize=4)(Regions)


def _coordinates(points: list[int]) -> np.ndarray:
    return (2 * np.array(points)[:, None] + (0, 1)).ravel()


def _without_pose(model: ShapeModel) -> np.ndarray:
    """The linear map that removes what the steady points predict: head pose above all."""
    rigid = model.reference.rigid_basis()
    covariance = model.covariance + 1e4 * rigid @ rigid.T
    steady = _coordinates(_STEADY)
    among = covariance[np.ix_(steady, steady)] + _STEADY_NOISE**2 * np.eye(len(steady))
    unposed = np.eye(len(covariance))
    unposed[:, steady] -= np.linalg.solve(among, covariance[steady]).T
    return unposed
