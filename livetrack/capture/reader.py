"""From what a user names to its frames."""

import os
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2

from livetrack.capture import demo, files, webcam
from livetrack.capture.address import Address
from livetrack.capture.source import DEFAULT_FPS, Source, TimedFrames, shown_name
from livetrack.capture.thread import Capture
from livetrack.errors import SourceError

SourceName = int | str | os.PathLike[str]
ANY_MODE = webcam.Mode()
ROTATIONS = {
    0: None,
    90: cv2.ROTATE_90_CLOCKWISE,
    180: cv2.ROTATE_180,
    270: cv2.ROTATE_90_COUNTERCLOCKWISE,
}


def frames(
    source: SourceName, rotate: int = 0, mirror: bool = False, wait: bool = False
) -> TimedFrames:
    """Read a source. A file gives every frame; a camera gives its newest, and is reopened if lost.

    Parameters
    ----------
    source : int, str or path
        A camera's index or name, a URL, a video, a folder of pictures, or "demo".
    rotate : 0, 90, 180 or 270
        Degrees by which to turn each frame clockwise.
    mirror : bool
        Then flip it left to right.
    wait : bool
        Wait for a camera that is absent at the start, and do not raise SourceError.

    Yields
    ------
    frame : (height, width, 3) uint8 array
        BGR.
    t : float
        Seconds on the source's clock.
    """
    found = find_source(source, rotate, mirror)
    return _newest(found, wait) if found.live else found.read()


def find_source(
    name: SourceName, rotate: int = 0, mirror: bool = False, mode: webcam.Mode = ANY_MODE
) -> Source:
    if rotate not in ROTATIONS:
        raise ValueError(f"rotate must be 0, 90, 180 or 270, not {rotate}")
    source = _named(name, mode)
    if any(mode) and not source.adjustable:
        raise SourceError(f"{source.name} is not a webcam, so its size and rate cannot be set")
    return replace(source, read=partial(_upright, source, ROTATIONS[rotate], mirror))


def _named(name: SourceName, mode: webcam.Mode) -> Source:
    if camera := webcam.addressed(name, mode):
        return camera
    if name == "demo":
        return Source("demo", demo.read_demo)
    if isinstance(name, str) and "://" in name:
        from livetrack.capture.stream import Stream  # it imports PyAV

        address = Address(name)
        return Source(address.name, Stream(address).read, live=True)
    path = Path(str(name) if isinstance(name, int) else name)
    if not os.path.exists(path):
        if isinstance(name, str) and name and (camera := webcam.called(name, mode)):
            return camera
        # It may be a mistyped address, so what could be its login is left out.
        raise SourceError(
            f"cannot read {_without_login(str(name))}: no such file, folder or camera"
        )
    return _file(path)


def _file(path: Path) -> Source:
    shown = shown_name(path.absolute())
    if path.is_dir():
        claims = len(files.pictures_in(path, quiet=True)), DEFAULT_FPS
        return Source(shown, partial(files.read_folder, path), path=path, claims=lambda: claims)
    if path.suffix.lower() in files.PICTURE_SUFFIXES - {".gif"}:  # which may be animated
        return Source(shown, partial(files.read_still, path), path=path)
    if not path.is_file():
        raise SourceError(f"cannot read {path}: it is a pipe or a device; save the video to a file")
    from livetrack.capture.video import length_and_rate, read_video  # it imports PyAV

    return Source(
        shown, partial(read_video, path), path=path, claims=partial(length_and_rate, path)
    )


def _without_login(name: str) -> str:
    login, _, place = name.rpartition("@")
    return f"***@{place}" if ":" in login[2:] else name


def _upright(source: Source, rotation: int | None, mirror: bool) -> TimedFrames:
    with closing(source.read()) as timed_frames:
        for image, t in timed_frames:
            turned = image if rotation is None else cv2.rotate(image, rotation)
            yield cv2.flip(turned, 1) if mirror else turned, t


def _newest(source: Source, wait: bool) -> TimedFrames:
    with Capture(source, wait) as capture:
        for frame in capture.newest_frames(timeout=0.5):
            if frame:
                yield frame.image, frame.t
