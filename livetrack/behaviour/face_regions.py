"""A face's regions, with head pose taken out of them."""

import numpy as np

from livetrack.arca.alignment import Aligner
from livetrack.behaviour.regions import Layout, Regions, coordinates_of
from livetrack.detector.model import Model
from livetrack.shape import ibug
from livetrack.shape.model import ShapeModel
from livetrack.shape.similarity import as_points

_MOUTH = [*ibug.OUTER_LIPS, *ibug.INNER_LIPS]
_EYES = [*ibug.RIGHT_EYE, *ibug.LEFT_EYE]
_BROWS = [*ibug.RIGHT_BROW, *ibug.LEFT_BROW]
_REGIONS = {
    "face": Layout(_BROWS + _EYES + _MOUTH, 6, 12.0, 3.0, thinning=2),
    "mouth": Layout(_MOUTH, 4, 9.0, 3.5),
    "eyes": Layout(_EYES, 4, 4.0, 1.5),
    "brows": Layout(_BROWS, 4, 5.0, 2.5),
}
PHASED = ("mouth", "eyes", "brows")
# What few faces at rest go beyond, in % of the eye distance: the gap between the lips, the mouth's
# width, the eyelids' gap (from above) and the brows' height
_RESTING_LIMITS = np.array([1.5, 62.0, -6.0, 28.5])
# Points that expression hardly moves: the temples, the nose and the corners of the eyes
_STEADY = [0, 1, 15, 16, 27, 28, 29, 30, 33, 36, 39, 42, 45]
_STEADY_NOISE = 0.7  # crop pixels
_SIDEWAYS = 0.4  # eyes and brows move up and down; sideways it is mostly gaze and light


class FaceRegions(Regions):
    """A unit is about 1% of the distance between the outer eye corners."""

    def __init__(self, model: Model, aligner: Aligner) -> None:
        mean = model.reference.shape
        right, left = mean[list(ibug.OUTER_EYE_CORNERS)]
        self._percent = 100 / abs(left - right)
        measure = _without_pose(model.shape) * self._percent
        measure[2 * np.array(_BROWS + _EYES)] *= _SIDEWAYS
        super().__init__(model, aligner, _REGIONS, measure)
        self.phased = PHASED
        self._gauges = _gauges(len(mean)).astype(np.float32)
        slack = _RESTING_LIMITS - self._gauges @ as_points(mean).ravel() * self._percent
        self._slack = slack.astype(np.float32)

    def _turn(self, normalised: np.ndarray) -> complex:
        return self._percent * (
            normalised.item(30) - (normalised.item(1) + normalised.item(15)) / 2
        )

    def tension(self, shape: np.ndarray) -> dict[str, float]:
        moves = self._moves(self._reference.normalise(shape))
        gap, width, lids, brows = np.maximum(self._gauges.dot(moves) - self._slack, 0).tolist()
        mouth, eyes = gap + width, 2 * lids
        return {"mouth": mouth, "eyes": eyes, "brows": brows, "face": mouth + eyes + brows}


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
    steady = coordinates_of(_STEADY)
    among = covariance[np.ix_(steady, steady)] + _STEADY_NOISE**2 * np.eye(len(steady))
    unposed = np.eye(len(covariance))
    unposed[:, steady] -= np.linalg.solve(among, covariance[steady]).T
    return unposed
