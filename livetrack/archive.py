"""Files that users keep: written whole or not at all, and read only at a version that we know."""

import os
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from livetrack.errors import LivetrackError, OutputError
from livetrack.limits import MAX_UNPACKED

Contents = TypeVar("Contents")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write, which becomes `path` only if all goes well."""
    partial = path.absolute().with_name(f".{path.stem}.partial{path.suffix}")
    try:
        partial.touch()
        try:
            yield partial
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror or error}") from None


def check_writable(path: Path) -> None:
    """Before long work whose result would then be lost."""
    try:
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror}") from None


def write_archive(path: Path, arrays: Mapping[str, Any]) -> None:
    with replacing(path) as partial, partial.open("wb") as file:
        np.savez_compressed(file, **arrays)
        file.flush()
        os.fsync(file.fileno())  # or a power cut could leave an empty file in place of the old one


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(f"cannot make the folder {path}: {error.strerror}") from None


def read_archive(
    path: Path,
    kind: str,
    newest: int,
    refusal: type[LivetrackError],
    parse: Callable[[Mapping[str, np.ndarray]], Contents],
) -> Contents:
    """What `parse` makes of a versioned .npz. It is read without pickle."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise refusal(f"cannot read the {kind} {path}: {error.strerror}") from None
    try:
        with file, np.load(file, allow_pickle=False) as arrays:
            size = sum(member.file_size for member in arrays.zip.infolist())
            if size <= MAX_UNPACKED and (version := int(arrays["version"])) <= newest:
                return parse(arrays)
    # zipfile, zlib, NumPy and onnxruntime each have errors of their own, with no common base.
    except Exception as error:
        raise refusal(f"{path} is damaged, or is not a livetrack {kind}") from error
    if size > MAX_UNPACKED:
        raise refusal(f"{path} unpacks to more than the limit of {MAX_UNPACKED // 10**6} MB")
    raise refusal(
        f"{path} has format version {version}, and this livetrack reads up to {newest}: "
        "upgrade livetrack"
    )
