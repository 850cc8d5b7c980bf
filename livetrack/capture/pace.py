"""Plays frames at the pace of their own times."""

import math
import time

LONGEST_PAUSE = 10.0  # seconds: a longer one is a gap in the recording, which nobody waits out
_HURRY = 0.95  # of each interval, while behind: a rush would make the tracker drop frames


class Pace:
    def __init__(self) -> None:
        self._t = self._due = -math.inf
        self.origin = 0.0
        """Where `t` is 0 on `time.perf_counter`'s clock."""

    def wait_for(self, t: float) -> float:
        """Seconds until the frame at `t` is due."""
        now, interval = time.perf_counter(), t - self._t
        if interval > LONGEST_PAUSE:
            self.origin, self._due = now - t, now
        else:
            self._due = max(self.origin + t, self._due + _HURRY * interval, now)
        self._t = t
        return self._due - now
