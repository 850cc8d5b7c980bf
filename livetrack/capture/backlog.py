"""Tells the frames that have queued up on their way from a camera, so that they can be skipped."""

import math
import time

_LATE = 0.25  # seconds behind the stream's own clock
_ON_PACE = 0.8  # of the interval between two frames: queued ones come sooner
_PACED_FRAMES = 3  # in a row, after which there is no queue
_LONGEST_SKIP = 2.0  # seconds: a machine that cannot catch up must still show something


class Backlog:
    def __init__(self) -> None:
        self._least_delay = self._skipping_since = math.inf
        self._arrived, self._stamp, self._gap = -math.inf, 0.0, math.inf
        self._paced = _PACED_FRAMES

    def holds(self, stamp: float) -> bool:
        """Whether the frame just read, at `stamp` seconds on the camera's clock, is an old one."""
        arrived = time.perf_counter()
        gap = arrived - self._arrived
        # A gap far longer than the last is a stall, behind which frames may have queued.
        on_pace = _ON_PACE * (stamp - self._stamp) < gap <= 2 * self._gap + _LATE
        self._paced = self._paced + 1 if on_pace else 0
        self._arrived, self._stamp, self._gap = arrived, stamp, gap
        delay, given_up = arrived - stamp, arrived - self._skipping_since > _LONGEST_SKIP
        # A camera's clock may drift, jump or be made up, so frames that come on pace set the mark.
        if delay < self._least_delay or self._paced >= _PACED_FRAMES or given_up:
            self._least_delay = delay
        late = delay > self._least_delay + _LATE
        self._skipping_since = min(self._skipping_since, arrived) if late else math.inf
        return late
