"""Cameras on this machine."""

import logging
import os
import re
import sys
import time
from functools import partial
from typing import NamedTuple

import cv2

from livetrack.capture.backlog import Backlog
from livetrack.capture.source import Source, TimedFrames
from livetrack.errors import SourceError

_BACK_END = {"win32": cv2.CAP_MSMF, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)
_PATIENCE = 10.0  # seconds, after which V4L2 and Media Foundation give up a read
_MJPG = cv2.VideoWriter.fourcc(*"MJPG")
_USUAL_FPS = 30.0

log = logging.getLogger("livetrack")


class Mode(NamedTuple):
    size: tuple[int, int] | None = None
    fps: float | None = None

    def __str__(self) -> str:
        size = [f"{self.size[0]}x{self.size[1]}"] if self.size else []
        return " at ".join(size + [f"{self.fps:.4g} fps"] * bool(self.fps))

    def shortfall(self, got: "Mode") -> tuple[bool, float]:
        missing_fps = max((self.fps or _USUAL_FPS) - (got.fps or 0) - 1, 0)
        return self.size not in (None, got.size), missing_fps


def addressed(name: int | str | os.PathLike[str], mode: Mode) -> Source | None:
    """The camera, if `name` can be nothing else: an index, a device or `camera:NAME`."""
    if isinstance(name, int) or (isinstance(name, str) and name.isdecimal() and len(name) < 4):
        return _source(f"camera {name}", int(name), mode)
    if device := re.fullmatch(r"/dev/video(\d+)", str(name)):
        return _source(f"camera {device[1]}", int(device[1]), mode)
    if isinstance(name, str) and name.startswith("camera:"):
        return _source(name.removeprefix("camera:"), name.removeprefix("camera:"), mode)
    return None


def called(name: str, mode: Mode) -> Source | None:
    """The camera that has this in its name, if one is plugged in."""
    index = index_of(name)
    return None if index is None else _source(cameras()[index], name, mode)


def _source(name: str, camera: int | str, mode: Mode) -> Source:
    ask_for_access()
    return Source(name, partial(read_webcam, camera, mode), live=True, adjustable=True)


def cameras() -> dict[int, str]:
    """Each camera's name, by its index."""
    from cv2_enumerate_cameras import enumerate_cameras  # slow to import on macOS

    return dict(sorted((camera.index, camera.name) for camera in enumerate_cameras(_BACK_END)))


def index_of(name: str) -> int | None:
    """The camera with that name, or the only one whose name holds it."""
    named = {i: n for i, n in cameras().items() if name.casefold() in n.casefold()}
    named = {i: n for i, n in named.items() if n.casefold() == name.casefold()} or named
    if len(named) > 1:
        raise SourceError(f"{name!r} could be any of these cameras, so give its index: {named}")
    return next(iter(named), None)


def ask_for_access() -> None:
    """macOS shows its question only to the main thread, and cameras are read by another."""
    if sys.platform == "darwin":
        cv2.VideoCapture(0, _BACK_END).release()


def read_webcam(camera: int | str, wanted: Mode) -> TimedFrames:
    # A camera that is plugged in again may have another index.
    index = camera if isinstance(camera, int) else index_of(camera)
    capture = cv2.VideoCapture() if index is None else cv2.VideoCapture(index, _BACK_END)
    try:
        if not capture.isOpened():
            raise SourceError(
                f"cannot open camera {camera}: there is none, it is in use, or access is denied. "
                "`livetrack run demo` needs no camera"
            )
        got, code = negotiate(capture, wanted), int(capture.get(cv2.CAP_PROP_FOURCC))
        as_mjpg = " as MJPG" if code == _MJPG else ""
        asked = f"; {wanted} was asked for" if any(wanted) else ""
        log.info("camera %s gives %s%s%s", camera, got, as_mjpg, asked)
        yield from _current_frames(capture)
        raise SourceError(f"camera {camera} sends no frames")
    finally:
        capture.release()


def _current_frames(capture: cv2.VideoCapture) -> TimedFrames:
    """Frames timed by their arrival, until the camera fails."""
    backlog = Backlog()
    while capture.grab():
        arrived = time.perf_counter()
        stamp = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        if not backlog.holds(stamp) and (image := capture.retrieve()[1]) is not None:
            yield image, arrived
        backlog.ask()


def negotiate(capture: cv2.VideoCapture, wanted: Mode) -> Mode:
    """Uncompressed frames if they reach the size and rate; over USB 2, often only MJPG does."""
    plain = int(capture.get(cv2.CAP_PROP_FOURCC))
    got = _ask(capture, wanted)
    if not any(wanted.shortfall(got)) or not capture.set(cv2.CAP_PROP_FOURCC, _MJPG):
        return got
    compressed = _ask(capture, wanted)
    if wanted.shortfall(compressed) < wanted.shortfall(got):
        return compressed
    capture.set(cv2.CAP_PROP_FOURCC, plain)
    return _ask(capture, wanted)


def _ask(capture: cv2.VideoCapture, wanted: Mode) -> Mode:
    """V4L2 settles the format first, then the size, then the rate."""
    sides = cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT
    for side, length in zip(sides, wanted.size or (), strict=False):
        capture.set(side, length)
    if wanted.fps:
        capture.set(cv2.CAP_PROP_FPS, wanted.fps)
    width, height = (round(capture.get(side)) for side in sides)
    return Mode((width, height), max(capture.get(cv2.CAP_PROP_FPS), 0))
