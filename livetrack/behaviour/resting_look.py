"""How a person's regions look at rest, in shape and texture. Slow features are measured from it."""

import math

import numpy as np

from livetrack.behaviour.neutral import Neutral
from livetrack.behaviour.regions import Regions
from livetrack.config import TrackerConfig

_UNEXPLAINED = 0.15  # the weight as rest of a large change that no expression accounts for
_LEAST_LIKELIHOOD = 1e-3  # so that a face which never rests still has a mean

Readings = tuple[np.ndarray, Neutral] | None
"""A face's (axes,) readings, with their estimate of rest. None for another object."""


class RestingLook:
    """The mean of the descriptions by their likelihood of being at rest, less any expression left.

    That likelihood and that expression come from the neutral face, so the two never disagree.
    """

    def __init__(self, regions: Regions, config: TrackerConfig) -> None:
        self._regions, self._config = regions, config
        self._mean = np.zeros(regions.head.stop, np.float32)
        self._mean_readings = np.zeros(regions.axes_of.shape)
        self._seconds = [0.0] * len(regions.by_name)  # of rest that each region's mean holds

    def update(
        self, description: np.ndarray, face: Readings, changes: list[float | None], seconds: float
    ) -> np.ndarray:
        """The description at rest, after a frame that counts for that many seconds.

        `changes` is how far each region is from rest, in its thresholds; None if it is occluded.
        """
        regions = self._regions
        now = then = [1.0] * len(changes)
        if face:
            readings, neutral = face
            both = np.empty((2, *self._mean_readings.shape))
            both[0], both[1] = readings, self._mean_readings
            least = neutral.restfulness(both).min(axis=2, initial=1, where=regions.axes_of)
            now, then = (least + _LEAST_LIKELIHOOD).tolist()
        shares = [
            self._share(n, change, seconds, now[n], then[n]) for n, change in enumerate(changes)
        ]
        by_entry = np.repeat(np.array([*shares, 0], np.float32), regions.lengths)
        self._mean += by_entry * (description - self._mean)
        at_rest = self._mean.copy()
        if face:
            self._mean_readings += np.array(shares)[:, None] * (readings - self._mean_readings)
            left_over = self._mean_readings - neutral.rest
            left_over *= (1 - neutral.restfulness(self._mean_readings)) ** 4
            at_rest[regions.shape_entries] -= left_over.ravel().dot(regions.expression_moves)
        return at_rest

    def _share(
        self, region: int, change: float | None, seconds: float, now: float, then: float
    ) -> float:
        """The frame's share of the mean. `now` and `then` are how likely each is to show rest."""
        # The mean counts for little if it has since proved to be of an expression.
        settled = self._seconds[region] * then
        if change is None:
            return float(not settled)
        weight = seconds * now * max(math.exp(-settled * (2 * change) ** 2), _UNEXPLAINED)
        self._seconds[region] = min(settled + weight, self._config.neutral_time) / max(now, then)
        return weight / (weight + settled)
