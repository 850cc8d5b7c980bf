"""From what a user names to its frames."""

import os
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2

from livetrack.capture import cameras, demo, files
from livetrack.capture.address import Address
from livetrack.capture.source import Source, TimedFrames
from livetrack.capture.thread import Capture
from livetrack.errors import SourceError

SourceName = int | str | os.PathLike[str]
ROTATIONS = {
    0: None,
    90: cv2.ROTATE_90_CLOCKWISE,
    180: cv2.ROTATE_180,
    270: cv2.ROTATE_90_COUNTERCLOCKWISE,
}


def frames(source: SourceName, rotate: int = 0, mirror: bool = False) -> TimedFrames:
    """Yield (BGR frame, seconds) from a camera's index, a URL, a video, a folder or "demo".

    A file gives every frame. A camera or stream gives its newest, and is reopened if it is lost.
    Frames are turned clockwise by `rotate` degrees, and then flipped left to right if `mirror`.
    """
    found = find_source(source, rotate, mirror)
    return _newest(found) if found.live else found.read()


def find_source(name: SourceName, rotate: int = 0, mirror: bool = False) -> Source:
    if rotate not in ROTATIONS:
        raise ValueError(f"rotate must be 0, 90, 180 or 270, not {rotate}")
    source = _named(name)
    return replace(source, read=partial(_upright, source, ROTATIONS[rotate], mirror))


def _named(name: SourceName) -> Source:
    if isinstance(name, int) or (isinstance(name, str) and name.isdecimal() and len(name) < 4):
        return Source(f"camera {name}", partial(cameras.read_webcam, int(name)), live=True)
    if name == "demo":
        return Source("demo", demo.read_demo)
    if isinstance(name, str) and "://" in name:
        address = Address(name)
        return Source(address.name, partial(cameras.read_stream, address), live=True)
    path = Path(name)
    if not os.path.exists(path):
        # It may be a mistyped address, so what could be its login is left out.
        raise SourceError(f"cannot read {_without_login(str(name))}: no such file or folder")
    # A name that is not valid UTF-8 could not go into a message.
    shown = os.fsencode(path.absolute().name).decode(errors="replace")
    if path.is_dir():
        return Source(shown, partial(files.read_pictures, files.pictures_in(path)), path=path)
    if path.suffix.lower() in files.PICTURE_SUFFIXES:
        return Source(shown, partial(files.read_pictures, [path]), path=path)
    return Source(shown, partial(files.read_video, path), path=path)


def _without_login(name: str) -> str:
    login, _, place = name.rpartition("@")
    return f"***@{place}" if ":" in login[2:] else name


def _upright(source: Source, rotation: int | None, mirror: bool) -> TimedFrames:
    with closing(source.read()) as timed_frames:
        for image, t in timed_frames:
            turned = image if rotation is None else cv2.rotate(image, rotation)
            yield cv2.flip(turned, 1) if mirror else turned, t


def _newest(source: Source) -> TimedFrames:
    with Capture(source) as capture:
        for frame in capture.newest_frames(timeout=0.5):
            if frame:
                yield frame.image, frame.t
