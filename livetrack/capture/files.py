"""Pictures, and folders of pictures."""

import logging
import re
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from livetrack.capture.source import DEFAULT_FPS, TimedFrames
from livetrack.errors import SourceError
from livetrack.limits import TOO_LARGE

_HEIF = {".heic", ".heif", ".hif"}
PICTURE_SUFFIXES = _HEIF | {
    *(".avif", ".bmp", ".gif", ".jfif", ".jp2", ".jpe", ".jpeg", ".jpg"),
    *(".pbm", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"),
}
_FRACTION = re.compile(r"(?<![\d.])(\d+\.)(\d+)(?!\.?\d)")

log = logging.getLogger("livetrack")


def read_picture(path: Path, flags: int = cv2.IMREAD_COLOR) -> np.ndarray:
    """BGR uint8, turned as its EXIF tag says."""
    try:
        image = cv2.imdecode(np.frombuffer(contents(path), np.uint8), flags)
    except cv2.error:  # OpenCV checks the size that a header claims before it makes room for it
        raise SourceError(f"{path} is damaged, or {TOO_LARGE}") from None
    if image is None and path.suffix.lower() in _HEIF:
        raise SourceError(f"{path} is in HEIC format, which cannot be read: export it as JPEG")
    if image is None:
        raise SourceError(f"{path} is not a picture, or is damaged")
    return image


def pictures_in(folder: Path, quiet: bool = False) -> list[Path]:
    """In order of their numbers. A note counts the other files, unless they are hidden."""
    try:
        files = [path for path in folder.iterdir() if not path.name.startswith(".")]
    except OSError as error:
        raise SourceError(f"cannot read {folder}: {error.strerror}") from None
    paths = [path for path in files if path.suffix.lower() in PICTURE_SUFFIXES]
    if not paths:
        raise SourceError(f"the folder {folder} holds no pictures")
    others = Counter(path.suffix.lower() or path.name for path in sorted({*files} - {*paths}))
    if others and not quiet:
        kinds = ", ".join(f"{kind} ({count})" for kind, count in others.items())
        log.info("left out of %s, as not pictures: %s", folder, kinds)
    return _in_order(paths)


def natural_order(name: str) -> str:
    """A key by which 2 comes before 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(24), name.casefold())


def _in_order(paths: list[Path]) -> list[Path]:
    """1.05 comes before 1.1, unless a name such as 1.10 shows that the second number counts."""
    fractions = [match[2] for path in paths for match in _FRACTION.finditer(path.name)]
    long = [digits for digits in fractions if len(digits) > 1]
    counts = any(digits[-1] == "0" for digits in long) and all(digits[0] != "0" for digits in long)

    def key(path: Path) -> tuple[str, str]:
        padded = _FRACTION.sub(lambda match: match[1] + match[2].ljust(24, "0"), path.name)
        return natural_order(path.name if counts else padded), path.name

    return sorted(paths, key=key)


def read_folder(folder: Path) -> TimedFrames:
    """A picture that cannot be read is named, and the others keep their times."""
    paths, unread = pictures_in(folder), 0
    for number, path in enumerate(paths):
        try:
            image = read_picture(path)
        except SourceError as error:
            log.warning("%s; it is left out", error)
            unread += 1
        else:
            yield image, number / DEFAULT_FPS
    if unread == len(paths):
        raise SourceError(f"none of the pictures in {folder} can be read")


def read_still(path: Path) -> TimedFrames:
    yield read_picture(path), 0.0


def contents(path: Path, limit: int = -1) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit)
    except OSError as error:
        raise SourceError(f"cannot read {path}: {error.strerror}") from None
    if not data:
        raise SourceError(f"{path} is empty")
    return data
