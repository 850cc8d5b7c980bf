"""One region's neutral face, which the slow features are measured from."""

import cv2
import numpy as np

_WARM_UP = 0.5  # seconds
_QUICK, _SLOW = 0.08, 3.0  # time constants, in seconds
_AT_REST = 0.5  # of the region's threshold
_RELAXED_BY = 3.0  # strain
_STUCK = 15.0  # seconds


class Neutral:
    """It is the face as first seen, until that proves to have been an expression.

    It drifts with a face at rest, and stays put under a held expression. It is taken again when
    the face relaxes beyond it, or has kept still somewhere else for a long time.
    """

    def __init__(self, present: np.ndarray, strain: float, t: float) -> None:
        self.vector = present.copy()
        self._strain, self._t = strain, t
        self.share = 0.0
        """How far it moved towards the present face in this frame."""
        self._retake(t)

    def _retake(self, t: float) -> None:
        self._ready_at, self._away = t + _WARM_UP, 0.0

    def settling(self, present: np.ndarray, strain: float, t: float) -> bool:
        """Call it first in each frame. True while the present face is being taken as neutral."""
        self._elapsed, self._t, self.share = min(t - self._t, 0.2), t, 0.0
        if t >= self._ready_at and (strain < self._strain - _RELAXED_BY or self._away > _STUCK):
            self._retake(t)
        if t >= self._ready_at:
            return False
        self._approach(present, strain, _QUICK)
        return True

    def follow(self, present: np.ndarray, strain: float, size: float, moving: bool) -> None:
        """`size` is that of the features, in thresholds."""
        if size < _AT_REST:
            # A young neutral face rests on few frames, so it yields sooner.
            self._approach(present, strain, min(0.3 + 0.5 * (self._t - self._ready_at), _SLOW))
            self._away = 0.0
        elif not moving:
            self._away += self._elapsed

    def _approach(self, present: np.ndarray, strain: float, seconds: float) -> None:
        self.share = share = self._elapsed / (self._elapsed + seconds)
        cv2.accumulateWeighted(present, self.vector, share)
        self._strain += share * (strain - self._strain)
