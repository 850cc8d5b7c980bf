"""Webcams and network streams. Their frames are timed by arrival."""

import time

import cv2

from livetrack.capture.address import Address
from livetrack.capture.source import TimedFrames
from livetrack.errors import SourceError

_OPEN_TIMEOUT = 12.0  # seconds; opening waits for a key frame
_READ_TIMEOUT = 5.0
_FIRST_FRAME_TIMEOUT = 12.0


def read_webcam(index: int) -> TimedFrames:
    capture = cv2.VideoCapture(index)
    if not capture.isOpened():
        raise SourceError(
            f"cannot open camera {index}: there is none, it is in use, or access is denied. "
            "`livetrack run demo` needs no camera"
        )
    yield from _read(capture, f"camera {index}")


def read_stream(address: Address) -> TimedFrames:
    # Any other back end prints the address, password and all.
    # Each further decoder thread would add a frame's delay.
    settings = {
        cv2.CAP_PROP_N_THREADS: 1,
        cv2.CAP_PROP_OPEN_TIMEOUT_MSEC: int(1000 * _OPEN_TIMEOUT),
        cv2.CAP_PROP_READ_TIMEOUT_MSEC: int(1000 * _READ_TIMEOUT),
    }
    capture = cv2.VideoCapture(
        address.url, cv2.CAP_FFMPEG, [n for pair in settings.items() for n in pair]
    )
    if not capture.isOpened():
        raise SourceError(f"cannot open {address.name}: {address.why_unreachable()}")
    yield from _read(capture, address.name)


def _read(capture: cv2.VideoCapture, name: str) -> TimedFrames:
    patient_until = time.monotonic() + _FIRST_FRAME_TIMEOUT
    try:
        while True:
            asked = time.monotonic()
            image = capture.read()[1]
            arrived = time.monotonic()
            # A frozen stream hands over an old frame as a success when the read times out.
            timed_out = arrived - asked > 0.95 * _READ_TIMEOUT
            if image is not None and not timed_out:
                patient_until = 0
                yield image, arrived
            elif not timed_out or arrived > patient_until:
                raise SourceError(f"{name} sends no frames")
    finally:
        capture.release()
