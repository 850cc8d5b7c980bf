"""Reads an annotation file as text."""

from pathlib import Path

from charset_normalizer import from_bytes

from livetrack.annotations.record import Place
from livetrack.errors import AnnotationError

_MAX_BYTES = 100_000_000
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise AnnotationError(f"{path} is larger than the limit of {_MAX_BYTES // 10**6} MB")
        contents = path.read_bytes()
    except OSError as error:
        raise AnnotationError(f"cannot read {path}: {error.strerror}") from None
    readings = from_bytes(contents, cp_isolation=_ENCODINGS, threshold=10)
    # Its own ranking takes a few Chinese words in UTF-8 for Windows-1252.
    text = min(readings, key=lambda reading: reading.encoding != "utf_8", default=None)
    if text is None:
        raise Place(path, 1).fault("the file is not text")
    return str(text)
