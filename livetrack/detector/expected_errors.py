"""How far off a trained model's points are likely to be, from cues that it learned to weigh."""

import numpy as np

from livetrack.detector.graph import Graph
from livetrack.shape.similarity import as_points

CUES = 5
_NEIGHBOURHOOD = 0.25  # of the shape's spread
_MOST = 3.1  # times the usual error, at which confidence is 0.6 and the object is still kept
_LOG_SPAN = (-0.5, 3.0)


def worst_part(errors: np.ndarray) -> float:
    """The mean of the largest fifth. Four good fingers do not make up for a wrong one."""
    return float(np.sort(errors)[-(len(errors) // 5 + 1) :].mean())


class ExpectedErrors:
    """A log-linear model, whose `weights` cross-validation sets."""

    def __init__(self, graph: Graph, weights: np.ndarray) -> None:
        mean = graph.reference.shape
        nearness = np.exp(
            -0.5 * (np.abs(mean - mean[:, None]) / (_NEIGHBOURHOOD * mean.std())) ** 2
        )
        self._neighbours = nearness / nearness.sum(axis=1, keepdims=True)
        self._graph, self._weights = graph, weights.reshape(CUES)

    def cues(self, shape: np.ndarray, seen: np.ndarray, odds: np.ndarray) -> np.ndarray:
        """(points, CUES), for a fit whose detectors saw their points at `seen`, with those odds.

        A finger on the bare table has few points that look wrong, so each is judged with its
        neighbours: by their odds, and by how far the graph overruled them. Then come the odds of
        the whole, and how unlikely its shape is.
        """
        reference = self._graph.reference
        energy = self._graph.energy(as_points(reference.normalise(shape) - reference.shape).ravel())
        cues = np.empty((len(shape), CUES))
        cues[:, 0] = self._neighbours @ odds
        cues[:, 1] = self._neighbours @ np.log(0.2 + np.abs(seen - shape))
        cues[:, 2:] = odds.mean(), np.log1p(energy), 1
        return cues

    def __call__(self, cues: np.ndarray) -> np.ndarray:
        """Errors whose mean is the worst part's, as a multiple of the usual on new pictures."""
        errors = np.exp(np.clip(cues @ self._weights, *_LOG_SPAN))
        worst = worst_part(errors)
        # It levels off smoothly, so that the better of two poor fits still wins.
        return errors * (worst / (1 + (worst / _MOST) ** 4) ** 0.25 / errors.mean())
