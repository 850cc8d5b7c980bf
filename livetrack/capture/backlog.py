"""Tells the frames that have queued up on their way from a camera, so that they can be skipped."""

import math
import time

_LATE = 0.25  # seconds behind the stream's own clock
_WAITED = 0.004  # seconds idle in a read: the frame was not in a queue
_LONGEST_SKIP = 2.0  # seconds: a machine that cannot catch up must still show something


class Backlog:
    """Call `ask` before each read, and `holds` after it, on the thread that reads."""

    def __init__(self) -> None:
        self._least_delay, self._waits, self._skipping_since = math.inf, 0, math.inf
        self.ask()

    def ask(self) -> None:
        self._asked, self._worked = time.perf_counter(), time.thread_time()

    def holds(self, stamp: float) -> bool:
        """Whether the frame just read, at `stamp` seconds on the camera's clock, is an old one."""
        arrived = time.perf_counter()
        idle = arrived - self._asked - (time.thread_time() - self._worked)
        self._waits = self._waits + 1 if idle > _WAITED else 0
        delay, skipped_for = arrived - stamp, arrived - self._skipping_since
        # A camera's clock may drift, jump or be made up, so frames that we wait for set the mark.
        if delay < self._least_delay or self._waits > 1 or skipped_for > _LONGEST_SKIP:
            self._least_delay = delay
        late = delay > self._least_delay + _LATE
        self._skipping_since = min(self._skipping_since, arrived) if late else math.inf
        return late
