"""Reads a camera or a stream, and skips the frames that have queued up on the way."""

import math
import time

import cv2

from livetrack.capture.source import TimedFrames

_LATE = 0.25  # seconds behind the stream's own clock
_WAITED = 0.004  # seconds idle in a read: the frame was not in a queue
_LONGEST_SKIP = 2.0  # seconds: a machine that cannot catch up must still show something


def current_frames(capture: cv2.VideoCapture, patience: float) -> TimedFrames:
    """Frames timed by their arrival, until the source fails. A read gives up after `patience`."""
    least_delay, waits, time_outs, skipping_since = math.inf, 0, 0, math.inf
    while time_outs < 2:  # it is frozen, or so slow that it needs more patience
        asked, worked = time.monotonic(), time.thread_time()
        if not capture.grab():
            return
        arrived = time.monotonic()
        idle = arrived - asked - (time.thread_time() - worked)
        # A frozen stream hands over an old frame as a success when the read times out.
        if idle > 0.95 * patience and least_delay < math.inf:
            waits, time_outs, skipping_since = 0, time_outs + 1, math.inf
            continue
        waits, time_outs = waits + 1 if idle > _WAITED else 0, 0
        delay = arrived - capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        # A camera's clock may drift, jump or be made up, so frames that we wait for set the mark.
        if delay < least_delay or waits > 1 or arrived - skipping_since > _LONGEST_SKIP:
            least_delay = delay
        if delay > least_delay + _LATE:
            skipping_since = min(skipping_since, arrived)
        elif (image := capture.retrieve()[1]) is not None:
            skipping_since = math.inf
            yield image, arrived
