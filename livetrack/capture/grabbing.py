"""Reads an open webcam, on any of OpenCV's back ends."""

import time

import cv2
import numpy as np

from livetrack.capture.backlog import Backlog
from livetrack.capture.source import TimedFrames

_WAKING, _SILENT = 10.0, 3.0  # seconds to wait for the first frame, and for a later one
_AT_ONCE = 0.5  # seconds: a grab that fails sooner has lost its camera, and has not timed out


def current_frames(capture: cv2.VideoCapture) -> TimedFrames:
    """Frames timed by their arrival, until the camera fails or stays silent."""
    backlog, deadline = Backlog(), time.perf_counter() + _WAKING
    while (asked := time.perf_counter()) < deadline:
        if not capture.grab():
            if time.perf_counter() - asked < _AT_ONCE:
                return
            continue  # AVFoundation gives up after 1 s, which a camera may need to wake
        # AVFoundation and DirectShow keep only the newest frame, and do not stamp it.
        arrived, stamp = time.perf_counter(), capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        if stamp > 0 and backlog.holds(stamp):
            deadline = arrived + _SILENT
        elif (image := _retrieved(capture)) is not None:
            # DirectShow's grab returns at once: it is its retrieve that waits for the frame.
            yield image, arrived if stamp > 0 else time.perf_counter()
            deadline = time.perf_counter() + _SILENT


def _retrieved(capture: cv2.VideoCapture) -> np.ndarray | None:
    try:
        filled, image = capture.retrieve()
    except cv2.error:  # V4L2 throws on an empty MJPG buffer
        return None
    return image if filled else None  # DirectShow returns unwritten memory when it fails
