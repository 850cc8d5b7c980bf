"""The ring buffer between the capture thread and the tracker."""

import threading
from collections import deque
from typing import NamedTuple

import numpy as np


class Frame(NamedTuple):
    image: np.ndarray
    number: int
    t: float  # seconds on the source's clock
    captured: float  # Unix time


class Ring:
    """The writer never waits, and the reader always gets the newest frame."""

    def __init__(self, capacity: int = 2) -> None:
        self._frames: deque[Frame] = deque(maxlen=capacity)
        self._changed = threading.Condition()
        self._unread = 0
        self._closed = False
        self.dropped = 0
        """Frames that a newer one overtook before they were read."""

    def put(self, frame: Frame) -> None:
        with self._changed:
            self._frames.append(frame)
            self._unread += 1
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def newest(self, timeout: float) -> Frame | None:
        """None if no frame comes in time. Raises EOFError once the ring is closed and empty."""
        with self._changed:
            self._changed.wait_for(lambda: self._unread or self._closed, timeout)
            if self._unread:
                self.dropped += self._unread - 1
                self._unread = 0
                return self._frames[-1]
            if self._closed:
                raise EOFError
            return None
