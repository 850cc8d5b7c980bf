"""The motion model of a face's position, size and roll."""

import cmath
import math

from livetrack.config import TrackerConfig
from livetrack.shape.similarity import Similarity, clamp

_LEAST_STEP = 1e-6  # seconds: times that differ by less are the same
_RIDGE = 1e-3  # (face sizes a second) squared: slower movement than this teaches nothing
_LEVER = 0.3  # face sizes that the landmarks move for each radian of roll or unit of log zoom


class Motion:
    """Extrapolates velocity and acceleration, each as far as has lately proved right.

    A head swings smoothly, but a stream that repeats or drops frames does not.
    """

    def __init__(self, similarity: Similarity, size: int, t: float, config: TrackerConfig) -> None:
        self._config = config
        self._last, self._t = similarity, t
        self._size, self._middle = size, (size - 1) / 2 * (1 + 1j)
        self._velocity = self._change = (0j, 0j)  # each of position, and of log zoom + i roll
        self._sums = [0.0] * 5

    @property
    def speed(self) -> float:
        """In sides of the crop each second."""
        return abs(self._velocity[0])

    def observe(self, similarity: Similarity, t: float) -> None:
        """Take in the transform from the reference to the frame at `t` seconds."""
        if t > self._t + _LEAST_STEP:
            ratio, elapsed = similarity.linear / self._last.linear, t - self._t
            moved = (
                similarity.shift
                - self._last.shift
                + (similarity.linear - self._last.linear) * self._middle
            )
            now = (
                moved / (abs(similarity.linear) * self._size * elapsed),
                _LEVER * cmath.log(ratio) / elapsed,
            )
            v, a = self._velocity, self._change
            terms = (_dot(v, v), _dot(v, a), _dot(a, a), _dot(v, now), _dot(a, now))
            kept = math.exp(-elapsed / self._config.motion_memory)
            self._sums = [kept * old + new for old, new in zip(self._sums, terms, strict=True)]
            self._velocity, self._change = now, (now[0] - v[0], now[1] - v[1])
        self._last, self._t = similarity, t

    def predict(self, t: float) -> Similarity:
        """The transform to expect at `t` seconds."""
        # Least squares for: next velocity = keep * velocity + push * its last change
        vv, va, aa, v_next, a_next = self._sums
        vv, aa = vv + _RIDGE, aa + _RIDGE
        determinant = vv * aa - va * va
        keep = clamp((v_next * aa - a_next * va) / determinant, 0, 1)
        push = clamp((a_next * vv - v_next * va) / determinant, -0.5, 1)
        move, turn = (
            (keep * v + push * a) * (t - self._t)
            for v, a in zip(self._velocity, self._change, strict=True)
        )
        leap = self._config.max_leap
        limit = leap / max(abs(move), 3 * abs(turn), leap)
        linear = self._last.linear * cmath.exp(limit * turn / _LEVER)
        shift = self._last.shift + limit * move * abs(linear) * self._size
        return Similarity(linear, shift + (self._last.linear - linear) * self._middle)


def _dot(a: tuple[complex, complex], b: tuple[complex, complex]) -> float:
    return (a[0] * b[0].conjugate() + a[1] * b[1].conjugate()).real
