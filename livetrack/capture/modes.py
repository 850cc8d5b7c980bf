"""A webcam's size and frame rate, and how each of OpenCV's back ends has to be asked for them."""

import math
from typing import NamedTuple

import cv2

MJPG = cv2.VideoWriter.fourcc(*"MJPG")
_USUAL_FPS = 30.0
_SIDES = cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT


class Mode(NamedTuple):
    size: tuple[int, int] | None = None
    fps: float | None = None

    def __str__(self) -> str:
        size = self.size and f"{self.size[0]}x{self.size[1]}"
        return " at ".join(filter(None, [size, f"{self.fps:.4g} fps" if self.fps else ""]))

    def shortfall(self, got: "Mode") -> tuple[float, float]:
        """How far `got` is from this size, and then how far it is below this rate."""
        distance = math.dist(self.size, got.size) if self.size and got.size else 0
        return distance, max((self.fps or _USUAL_FPS) - (got.fps or 0) - 1, 0)


def negotiate(capture: cv2.VideoCapture, back_end: int, wanted: Mode) -> Mode:
    """Uncompressed frames if they reach the size and rate; over USB 2, often only MJPG does."""
    if back_end == cv2.CAP_DSHOW:
        # It reports the rate that was asked for, whatever the camera gives.
        return _ask(capture, wanted)._replace(fps=None)
    # The rate is always set: a back end carries a slow mode's rate over to the next mode.
    wanted = wanted._replace(fps=wanted.fps or _USUAL_FPS)
    got = _ask(capture, wanted)
    if back_end != cv2.CAP_V4L2 or not any(wanted.shortfall(got)):
        return got  # the other back ends choose the format themselves
    plain = capture.get(cv2.CAP_PROP_FOURCC)
    capture.set(cv2.CAP_PROP_FOURCC, MJPG)
    compressed = _ask(capture, wanted)
    if wanted.shortfall(compressed) < wanted.shortfall(got):
        return compressed
    capture.set(cv2.CAP_PROP_FOURCC, plain)
    return _ask(capture, wanted)


def _ask(capture: cv2.VideoCapture, wanted: Mode) -> Mode:
    """The size comes first, since it limits the rate. Each change may restart the camera."""
    # Media Foundation moves to the nearest mode after each side, so it may need several steps.
    passed: list[tuple[int, int]] = []
    while wanted.size and _size(capture) not in (wanted.size, *passed):
        passed.append(_size(capture))
        for side, length in zip(_SIDES, wanted.size, strict=True):
            capture.set(side, length)
    if wanted.fps and _rate(capture) != wanted.fps:
        capture.set(cv2.CAP_PROP_FPS, wanted.fps)
    return Mode(_size(capture), _rate(capture))


def _size(capture: cv2.VideoCapture) -> tuple[int, int]:
    width, height = (round(capture.get(side)) for side in _SIDES)
    return width, height


def _rate(capture: cv2.VideoCapture) -> float | None:
    rate = capture.get(cv2.CAP_PROP_FPS)
    return rate if 0 < rate < math.inf else None
