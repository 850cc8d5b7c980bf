"""From a webcam's index, name or device file to its frames."""

import logging
import os
import re
from collections.abc import Callable
from functools import partial

import cv2

from livetrack.capture import devices
from livetrack.capture.devices import Device
from livetrack.capture.grabbing import current_frames
from livetrack.capture.modes import MJPG, Mode, negotiate
from livetrack.capture.source import Source, TimedFrames, shown_name
from livetrack.errors import SourceError

Choice = Callable[[dict[int, Device]], int | None]  # picks an index from the cameras

log = logging.getLogger("livetrack")


def addressed(name: int | str | os.PathLike[str], mode: Mode) -> Source | None:
    """The camera, if `name` can be nothing else: an index, a device file or `camera:NAME`.

    `camera:` alone is the first camera.
    """
    if isinstance(name, int) or (isinstance(name, str) and name.isdecimal() and len(name) < 4):
        return _Webcam(f"camera {name}", lambda _: int(name), mode).source()
    if name == "camera:":
        first = partial(min, default=0)
        return _Webcam(f"camera {first(devices.plugged_in())}", first, mode).source()
    if isinstance(name, str) and name.startswith("camera:"):
        part = name.removeprefix("camera:")
        return _Webcam(part, partial(_index_of, part), mode).source()
    path = os.fspath(name)
    if path.startswith("/dev/v4l/") or (os.path.islink(path) and _linked(path) is not None):
        return _Webcam(shown_name(path), lambda _: _linked(path), mode, exact=True).source()
    index = _device_number(path)
    return None if index is None else addressed(index, mode)


def called(name: str, mode: Mode) -> Source | None:
    """The camera that has this in its name, if one is plugged in."""
    cameras = devices.plugged_in()
    if (index := _index_of(name, cameras)) is None:
        return None
    return _Webcam(cameras[index].name, partial(_index_of, name), mode).source()


def _device_number(path: str) -> int | None:
    return int(match[1]) if (match := re.fullmatch(r"/dev/video(\d{1,4})", path)) else None


def _linked(path: str) -> int | None:
    return _device_number(os.path.realpath(path))


def _index_of(name: str, cameras: dict[int, Device]) -> int | None:
    """The camera with that name, or the only one whose name holds it."""
    named = {i: each.name for i, each in cameras.items() if name.casefold() in each.name.casefold()}
    named = {i: whole for i, whole in named.items() if whole.casefold() == name.casefold()} or named
    if len(named) > 1:
        raise SourceError(f"{name!r} could be any of these cameras, so give its index: {named}")
    return next(iter(named), None)


class _Webcam:
    """Unless its choice is `exact`, it finds its camera again by name, since indices shift."""

    def __init__(self, name: str, choose: Choice, wanted: Mode, exact: bool = False) -> None:
        self._name, self._choose, self._wanted, self._exact = name, choose, wanted, exact
        self._called = name if name.startswith("camera ") else f"camera {name}"
        self._last: Device | None = None
        self._others: set[str] = set()  # the names of those that were plugged in beside it
        self._said = ""

    def source(self) -> Source:
        devices.ask_for_access()
        return Source(self._name, self._read, live=True, adjustable=True)

    def _find(self, cameras: dict[int, Device]) -> Device | None:
        if self._last and not self._exact:
            if self._last in cameras.values():
                return self._last
            # One that has only taken over the index must not be switched on in its place.
            cameras = {i: each for i, each in cameras.items() if each.name not in self._others}
            for each in cameras.values():
                if each.name == self._last.name:
                    return each
        index = self._choose(cameras)
        return None if index is None else cameras.get(index)

    def _read(self) -> TimedFrames:
        devices.check_access()
        cameras = devices.plugged_in()
        device = self._find(cameras)
        capture = cv2.VideoCapture(device.number, device.back_end) if device else cv2.VideoCapture()
        try:
            if not device or not capture.isOpened():
                raise SourceError(
                    f"cannot open {self._called}: there is none, it is in use, or access is "
                    "denied. `livetrack run demo` needs no camera"
                )
            self._last = device
            self._others = {each.name for each in cameras.values() if each != device}
            got = negotiate(capture, device.back_end, self._wanted)
            as_mjpg = " as MJPG" if capture.get(cv2.CAP_PROP_FOURCC) == MJPG else ""
            for number, (image, t) in enumerate(current_frames(capture)):
                if number == 0:
                    self._say(f"{got._replace(size=(image.shape[1], image.shape[0]))}{as_mjpg}")
                yield image, t
            raise SourceError(f"{self._called} sends no frames: it is unplugged or in use")
        finally:
            capture.release()

    def _say(self, gives: str) -> None:
        if gives != self._said:
            asked = f"; {self._wanted} was asked for" if any(self._wanted) else ""
            log.info("%s gives %s%s", self._called, gives, asked)
        self._said = gives
