"""Tells a living face from a picture of one, well enough to choose whom to follow."""

import math

import numpy as np

_INTERVAL = 0.06  # seconds between checks: short enough to catch a blink
_BEND = 0.55  # expected errors
_SETTLING = 0.3  # seconds for which a new track still moves towards the detector's mean
_MEMORY = 20.0  # seconds that a person may keep perfectly still


class Liveness:
    """A picture can only move as a plane does. A face blinks, talks and turns."""

    def __init__(self, inner: slice, t: float) -> None:
        self._inner, self._next_check = inner, t + _SETTLING
        self._last_sign = -math.inf
        self._first: np.ndarray | None = None

    def alive(self, t: float) -> bool:
        return t - self._last_sign < _MEMORY

    def observe(self, normalised: np.ndarray, errors: np.ndarray, t: float) -> None:
        if t < self._next_check:
            return
        self._next_check = t + _INTERVAL
        inner = normalised[self._inner]
        if self._first is None:
            plane = np.linalg.qr(np.column_stack([inner.real, inner.imag, np.ones(len(inner))]))[0]
            self._first, self._plane = inner, plane
        bend = inner - self._plane.dot(inner.dot(self._plane))
        if np.count_nonzero(np.abs(bend) > _BEND * errors[self._inner]) >= 3:
            self._last_sign, self._first = t, None
            self._next_check = t + _MEMORY / 4
