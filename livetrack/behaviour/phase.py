"""The phases of an expression, decided from the past alone."""

from collections import deque

import numpy as np

from livetrack.config import TrackerConfig
from livetrack.result import Phase


class Phases:
    """Follows one region's slowest active component: neutral, onset, apex, offset, neutral."""

    def __init__(self, threshold: float, config: TrackerConfig) -> None:
        self._trend, self._levelled = config.phase_trend, config.phase_levelled
        self._hysteresis = config.phase_hysteresis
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

        if self.phase != "offset" and self._hysteresis * strongest > max(
            abs(values[self._slot]), self._threshold
        ):
            self._choose(values, slowness, t)  # it began with one movement, and is mainly another
        level = self._sign * values[self._slot]
        while len(self._recent) > 1 and t - self._recent[1][0] >= self._trend:
            self._recent.popleft()
        then, before = self._recent[0]
        self._recent.append((t, level))
        self._peak, self._trough = max(self._peak, level), min(self._trough, level)
        levelled = t - then >= self._trend and abs(level - before) < self._levelled * self._peak
        released = level < self._hysteresis * self._peak

        if self.phase == "onset":
            if levelled or level < 0.9 * self._peak:
                self._enter("apex", level, t)
        elif self.phase == "apex":
            if released:
                self._enter("offset", level, t)
        elif strongest < self._hysteresis * self._threshold or (
            levelled and strongest < self._threshold
        ):
            self.phase = "neutral"
        elif level > self._trough + self._threshold or (levelled and level < self._threshold):
            self._begin(values, slowness, t)  # the same expression again, or another
        elif levelled and t - self._since > 5 * self._trend:  # it has stopped half way
            self._peak = level
            self._enter("apex", level, t)
        return self.phase

    def _begin(self, values: list[float], slowness: np.ndarray, t: float) -> None:
        self._choose(values, slowness, t)
        self._enter("onset", self._peak, t)

    def _choose(self, values: list[float], slowness: np.ndarray, t: float) -> None:
        sizes = np.abs(values)
        active = sizes >= self._hysteresis * sizes.max()
        self._slot = int(np.where(active, slowness, np.inf).argmin())
        self._sign, self._peak = float(np.sign(values[self._slot])), float(sizes[self._slot])
        self._recent = deque([(t, self._peak)])

    def _enter(self, phase: Phase, level: float, t: float) -> None:
        self.phase, self._trough, self._since = phase, level, t
