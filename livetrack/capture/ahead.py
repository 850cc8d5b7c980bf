"""Decodes a file on a second thread, while its earlier frames are being tracked."""

from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from livetrack.capture.source import TimedFrames

_AHEAD = 4  # frames


def read_ahead(frames: TimedFrames) -> TimedFrames:
    with closing(frames), ThreadPoolExecutor(1, "livetrack decode") as thread:
        coming = deque(thread.submit(next, frames, None) for _ in range(_AHEAD))
        while timed := coming.popleft().result():
            coming.append(thread.submit(next, frames, None))
            yield timed
