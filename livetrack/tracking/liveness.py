"""Tells a living face from a picture of one, well enough to choose whom to follow."""

import math

import numpy as np

from livetrack.config import TrackerConfig


class Liveness:
    """A picture can only move as a plane does. A face blinks, talks and turns."""

    def __init__(self, inner: slice, t: float, config: TrackerConfig) -> None:
        self._config = config
        self._inner, self._next_check = inner, t + config.settling_time
        self._last_sign = -math.inf
        self._first: np.ndarray | None = None

    def alive(self, t: float) -> bool:
        """Whether the face has lately moved as no picture can."""
        return t - self._last_sign < self._config.live_memory

    def observe(self, normalised: np.ndarray, errors: np.ndarray, t: float) -> None:
        """Take in complex points on the reference, and their expected errors."""
        if t < self._next_check:
            return
        self._next_check = t + 0.9 * self._config.sample_interval
        inner = normalised[self._inner]
        if self._first is None:
            plane = np.linalg.qr(np.column_stack([inner.real, inner.imag, np.ones(len(inner))]))[0]
            self._first, self._plane = inner, plane
        bend = inner - self._plane.dot(inner.dot(self._plane))
        if np.count_nonzero(np.abs(bend) > self._config.live_bend * errors[self._inner]) >= 3:
            self._last_sign, self._first = t, None
            self._next_check = t + self._config.live_memory / 4
