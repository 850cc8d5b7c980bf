"""The phases of an expression, decided from the past alone."""

from collections import deque

import numpy as np

from livetrack.result import Phase

_TREND = 0.12  # seconds over which a rise or a fall is judged
_LEVELLED = 0.06  # of the peak, over that time
_RELEASED = 0.7  # of the peak
_ACTIVE = 0.75  # of the strongest component
_ENDED = 0.6  # of the threshold
_STALLED = 0.6  # seconds of offset, after which a level that holds is a new apex


class Phases:
    """Follows one region's slowest active component: neutral, onset, apex, offset, neutral."""

    def __init__(self, threshold: float) -> None:
        self.phase: Phase = "neutral"
        self._threshold = threshold
        self._slot, self._sign = 0, 1.0
        self._peak = self._trough = self._since = 0.0
        self._recent: deque[tuple[float, float]] = deque()

    def update(self, values: list[float], slowness: np.ndarray, t: float) -> Phase:
        """Moves on by one phase at most, so that even a blink passes through them all."""
        strongest = max(map(abs, values))
        if self.phase == "neutral":
            if strongest > self._threshold:
                self._begin(values, slowness, t)
            return self.phase

        if self.phase != "offset" and _ACTIVE * strongest > max(
            abs(values[self._slot]), self._threshold
        ):
            self._choose(values, slowness, t)  # it began with one movement, and is mainly another
        level = self._sign * values[self._slot]
        while len(self._recent) > 1 and t - self._recent[1][0] >= _TREND:
            self._recent.popleft()
        then, before = self._recent[0]
        self._recent.append((t, level))
        self._peak, self._trough = max(self._peak, level), min(self._trough, level)
        levelled = t - then >= _TREND and abs(level - before) < _LEVELLED * self._peak
        released = level < _RELEASED * self._peak

        if self.phase == "onset":
            if levelled or level < 0.9 * self._peak:
                self._enter("apex", level, t)
        elif self.phase == "apex":
            if released:
                self._enter("offset", level, t)
        elif strongest < _ENDED * self._threshold or (levelled and strongest < self._threshold):
            self.phase = "neutral"
        elif level > self._trough + self._threshold or (levelled and level < self._threshold):
            self._begin(values, slowness, t)  # the same expression again, or another
        elif levelled and t - self._since > _STALLED:
            self._peak = level
            self._enter("apex", level, t)
        return self.phase

    def _begin(self, values: list[float], slowness: np.ndarray, t: float) -> None:
        self._choose(values, slowness, t)
        self._enter("onset", self._peak, t)

    def _choose(self, values: list[float], slowness: np.ndarray, t: float) -> None:
        sizes = np.abs(values)
        active = sizes >= _ACTIVE * sizes.max()
        self._slot = int(np.where(active, slowness, np.inf).argmin())
        self._sign, self._peak = float(np.sign(values[self._slot])), float(sizes[self._slot])
        self._recent = deque([(t, self._peak)])

    def _enter(self, phase: Phase, level: float, t: float) -> None:
        self.phase, self._trough, self._since = phase, level, t
