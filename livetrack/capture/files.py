"""Video files, pictures, and folders of pictures."""

import logging
import re
from pathlib import Path

import cv2
import numpy as np

from livetrack.capture.container import is_cut_off
from livetrack.capture.source import TimedFrames
from livetrack.errors import SourceError
from livetrack.limits import MAX_PIXELS, TOO_LARGE

PICTURE_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
DEFAULT_FPS = 30.0
_TEXT_CODEC = cv2.VideoWriter.fourcc(*"ansi")  # FFmpeg would play a text file as a terminal

log = logging.getLogger("livetrack")


def read_picture(path: Path, flags: int = cv2.IMREAD_COLOR) -> np.ndarray:
    """BGR uint8, turned as its EXIF tag says."""
    try:
        image = cv2.imdecode(np.frombuffer(_contents(path), np.uint8), flags)
    except cv2.error:  # OpenCV checks the size that a header claims before it makes room for it
        raise SourceError(f"{path} is damaged, or {TOO_LARGE}") from None
    if image is None:
        raise SourceError(f"{path} is not a picture, or is damaged")
    return image


def pictures_in(folder: Path) -> list[Path]:
    """In natural order: 1, 2, 10. Hidden files, such as macOS's `._1.jpg`, are left out."""
    paths = [
        path
        for path in folder.iterdir()
        if path.suffix.lower() in PICTURE_SUFFIXES and not path.name.startswith(".")
    ]
    if not paths:
        raise SourceError(f"the folder {folder} holds no pictures")
    return sorted(paths, key=lambda path: natural_order(path.name))


def natural_order(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(24), name.casefold())


def read_pictures(paths: list[Path]) -> TimedFrames:
    for number, path in enumerate(paths):
        yield read_picture(path), number / DEFAULT_FPS


def read_video(path: Path) -> TimedFrames:
    capture = _open_video(path)
    try:
        last = None
        while (image := capture.read()[1]) is not None:
            t = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            last = t if last is None or t > last else last + 1 / _rate(capture)
            yield image, last
        if last is None:
            raise SourceError(f"{path} holds no frame that can be decoded")
        if is_cut_off(path):
            log.warning("%s ended early, at %.2f s: the file is cut off", path, last)
    finally:
        capture.release()


def length_and_rate(path: Path) -> tuple[int | None, float]:
    """The frame count and rate that a file or folder claims. Containers often get them wrong."""
    if path.is_dir():
        return len(pictures_in(path)), DEFAULT_FPS
    capture = _open_video(path)
    count = int(capture.get(cv2.CAP_PROP_FRAME_COUNT))
    return count if count > 0 else None, _rate(capture)


def _rate(capture: cv2.VideoCapture) -> float:
    rate = capture.get(cv2.CAP_PROP_FPS)
    return rate if 0 < rate < 1000 else DEFAULT_FPS


def _open_video(path: Path) -> cv2.VideoCapture:
    _contents(path, limit=1)  # OpenCV gives no cause for a failure, but the system does
    # A relative name such as rec-12:30.mp4 would be read as a protocol.
    capture = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
    if not capture.isOpened() or capture.get(cv2.CAP_PROP_FOURCC) == _TEXT_CODEC:
        cause = (
            "is cut off before its index" if is_cut_off(path) else "is not a video, or is damaged"
        )
        raise SourceError(f"{path} {cause}")
    if capture.get(cv2.CAP_PROP_FRAME_WIDTH) * capture.get(cv2.CAP_PROP_FRAME_HEIGHT) > MAX_PIXELS:
        raise SourceError(f"{path} {TOO_LARGE}")
    return capture


def _contents(path: Path, limit: int = -1) -> bytes:
    try:
        with path.open("rb") as file:
            contents = file.read(limit)
    except OSError as error:
        raise SourceError(f"cannot read {path}: {error.strerror}") from None
    if not contents:
        raise SourceError(f"{path} is empty")
    return contents
