"""Reads an annotation file as text."""

from pathlib import Path

from charset_normalizer import from_bytes

from livetrack.annotations.record import Place
from livetrack.errors import AnnotationError

_MAX_BYTES = 100_000_000


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise AnnotationError(f"{path} is larger than the limit of {_MAX_BYTES // 10**6} MB")
        contents = path.read_bytes()
    except OSError as error:
        raise AnnotationError(f"cannot read {path}: {error.strerror}") from None
    text = from_bytes(contents, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10).best()
    if text is None:
        raise Place(path, 1).fault("the file is not text")
    return str(text)
