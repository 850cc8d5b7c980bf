"""Spots a taught gesture in a stream."""

import numpy as np

from livetrack.config import TrackerConfig
from livetrack.gestures.gesture import Gesture

_MAX_TICKS = 10
_FASTEST = 2.3  # times the example's speed
_ARRIVED = 0.72  # of the reach: how near the example's last state a performance must end
_MAX_GAP = 0.5  # seconds


class Spotter:
    """Dynamic time warping of one gesture against an endless stream, from every start at once.

    Each path is measured from where it started, so neither posture nor the neutral face matters.
    Each state costs its mean over the ticks spent in it, so lingering does not thin out a mismatch.
    """

    def __init__(self, gesture: Gesture, config: TrackerConfig) -> None:
        self.gesture, self._limit = gesture, config.gesture_match * gesture.idle_cost
        self._t = self._next_tick = -np.inf
        self._features = gesture.path[0]
        # For the best path now in each state: where and when it started, the cost of the states
        # behind it, the cost so far in this one, and the ticks spent here.
        self._origins = np.zeros_like(gesture.path)
        self._starts, self._behind, self._here, self._ticks = np.ones((4, len(gesture.path)))

    def update(self, frame: np.ndarray, t: float) -> bool:
        """True if the gesture has just been completed."""
        features, found = self.gesture.projection.dot(frame), False
        if t - self._t > _MAX_GAP:
            self._behind[:], self._next_tick = np.inf, t
        else:
            while self._next_tick < t:
                share = (self._next_tick - self._t) / (t - self._t)
                found |= self._advance(self._features + share * (features - self._features))
                self._next_tick += self.gesture.tick
        self._features, self._t = features, t
        return found

    def _advance(self, features: np.ndarray) -> bool:
        path, origins = self.gesture.path, self._origins
        moved = features - origins
        # A larger performance than the example's is the same gesture.
        moved *= self.gesture.reach / np.sqrt(
            np.maximum(np.square(moved).sum(axis=1, keepdims=True), self.gesture.reach**2)
        )
        staying = np.square(moved - path).sum(axis=1)
        arriving = np.square(moved[:-1] - path[1:]).sum(axis=1)
        before = (self._behind + self._here / self._ticks)[:-1]
        self._here += staying
        self._ticks += 1
        self._behind[self._ticks > _MAX_TICKS] = np.inf
        stay = (self._behind + self._here / self._ticks)[1:]
        source = np.flatnonzero(before + arriving < stay)
        origins[source + 1], self._behind[source + 1] = origins[source], before[source]
        self._here[source + 1], self._ticks[source + 1] = arriving[source], 1
        self._starts[source + 1] = self._starts[source]
        self._starts[0] = self._next_tick
        origins[0], self._behind[0], self._here[0], self._ticks[0] = features, 0, 0, 1
        if self.cost() > self._limit:
            return False
        self._behind[:] = np.inf
        return True

    def cost(self) -> float:
        """That of the best path to reach the end just now, if it ends as the example does."""
        last = self._here[-1] / self._ticks[-1]
        quick = self._next_tick - self._starts[-1] < self.gesture.duration / _FASTEST
        return (
            np.inf
            if quick or last > (_ARRIVED * self.gesture.reach) ** 2
            else self._behind[-1] + last
        )
