"""RTSP and HTTP streams."""

import os
import threading
import time

import cv2

from livetrack.capture.address import Address
from livetrack.capture.probe import why_no_video
from livetrack.capture.source import TimedFrames
from livetrack.capture.webcam import _current_frames
from livetrack.errors import SourceError

_OPTIONS = "OPENCV_FFMPEG_CAPTURE_OPTIONS"
_LEAST_PATIENCE, _MOST_PATIENCE = 1.2, 10.0  # seconds of silence on the socket
_STEADY = 30  # frames
_opening = threading.Lock()


class Stream:
    """Gives up on a silent socket soon, and waits longer each time that gave no video."""

    def __init__(self, address: Address) -> None:
        self._address, self._patience = address, _LEAST_PATIENCE

    def read(self) -> TimedFrames:
        started, count = time.monotonic(), 0
        capture = self._open()
        try:
            if not capture.isOpened():
                raise why_no_video(self._address, self._patience)
            for timed in _current_frames(capture):
                count += 1
                yield timed
            raise SourceError(f"{self._address.name} stopped sending frames")
        finally:
            capture.release()
            if count >= _STEADY:
                self._patience = _LEAST_PATIENCE
            elif time.monotonic() - started > self._patience:
                self._patience = min(2 * self._patience, _MOST_PATIENCE)

    def _open(self) -> cv2.VideoCapture:
        # The socket's own time-out, unlike OpenCV's, does not fire after the process was suspended.
        # Probing would hold frames back for seconds, and `nobuffer` would lose the first key frame.
        ours = (
            f"rtsp_transport;tcp|allowed_media_types;video|timeout;{round(1e6 * self._patience)}"
            "|analyzeduration;50000|fpsprobesize;0"
        )
        with _opening:  # OpenCV takes FFmpeg's options from the environment alone
            theirs = os.environ.get(_OPTIONS)
            os.environ[_OPTIONS] = f"{ours}|{theirs}" if theirs else ours
            try:
                # Any other back end prints the address, password and all.
                # Each further decoder thread would add a frame's delay.
                settings = [cv2.CAP_PROP_N_THREADS, 1]
                return cv2.VideoCapture(self._address.url, cv2.CAP_FFMPEG, settings)
            finally:
                os.environ.pop(_OPTIONS)
                os.environ.update({_OPTIONS: theirs} if theirs else {})
