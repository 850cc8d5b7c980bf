"""The person's own face at rest, estimated from frames that may all show some expression."""

import numpy as np

from livetrack.config import TrackerConfig
from livetrack.detector.expression import AXES

# How far expressions usually take each axis up from rest, and down
_REACH = {"jaw": (0.6, 0.05), "smile": (0.7, 0.3), "pucker": (0.5, 0.2), "sideways": (0.4, 0.4)}
_REACH |= {"brow": (0.8, 0.3), "lips": (1.5, 0.05), "lid": (0.15, 0.5)}
_UP, _DOWN = np.array([_REACH[axis.partition("_")[0]] for axis in AXES]).T[..., None]
_DEVIATIONS = np.linspace(-3.6, 3.6, 37)  # from the prior's mean, at which the posterior is kept
_STILL_RATE = 0.1  # of the evidence of a new visit, that a face which stays at rest still gives


class Neutral:
    """A Bayesian estimate of each axis's reading at rest, from a prior with that mean and spread.

    A reading is the rest level, plus noise, and often plus an expression. The posterior has two
    peaks until the face has moved, so it is kept on a grid, and the order of frames does not
    matter. Only the start of a visit to a level is new evidence: holding it does not make it rest.
    """

    def __init__(self, mean: np.ndarray, spread: np.ndarray, config: TrackerConfig) -> None:
        self._config = config
        self._levels = mean[:, None] + spread[:, None] * _DEVIATIONS
        self._log_likelihood = np.zeros_like(self._levels)
        self._evidence, self._freshness = np.zeros((2, len(mean)))
        self._visited = np.full(len(mean), np.inf)
        self.noise = config.rest_noise * (_UP + _DOWN)[:, 0]
        """(axes,): how far a resting face's readings wander."""
        self.rest = mean
        """(axes,): the posterior's mean."""

    def observe(self, readings: np.ndarray, seconds: np.ndarray) -> None:
        """Take in readings that count for that many seconds on each axis: 0 if it is hidden."""
        config = self._config
        moved = (np.abs(readings - self._visited) > 2 * self.noise) & (seconds > 0)
        self._visited[moved], self._freshness[moved] = readings[moved], 1
        visits = seconds / config.visit_time
        weights = visits * (self._freshness + _STILL_RATE * self.restfulness(readings))
        self._freshness *= np.exp(-visits)

        # p(reading | level) = rest_share N(noise) + (1 - rest_share) (about even, out to the reach)
        away = readings[:, None] - self._levels
        resting = np.exp(-0.5 * np.square(away / self.noise[:, None])) / config.rest_noise
        reach = np.where(away > 0, _UP, _DOWN)
        # A face goes the way that it can go further the more often.
        moving = 4 * reach / (_UP + _DOWN) * np.exp(-0.25 * np.square(np.square(away / reach)))
        likelihood = config.rest_share * resting + (1 - config.rest_share) * moving + 1e-4
        self._evidence += weights
        kept = np.minimum(config.max_evidence / (self._evidence + 1e-9), 1)
        self._evidence *= kept
        self._log_likelihood += weights[:, None] * np.log(likelihood)
        self._log_likelihood *= kept[:, None]
        posterior = np.exp(self._log_likelihood - 0.5 * _DEVIATIONS**2)
        self.rest = (posterior * self._levels).sum(axis=1) / posterior.sum(axis=1)

    def restfulness(self, readings: np.ndarray) -> np.ndarray:
        """(axes,): from 1 at the rest level, down to 0 for an expression."""
        return np.exp(-0.5 * np.square((readings - self.rest) / self.noise))
