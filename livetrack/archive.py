"""Files that users keep: written whole or not at all, and read only at a version that we know."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from livetrack.errors import LivetrackError, OutputError
from livetrack.limits import MAX_UNPACKED

Contents = TypeVar("Contents")


@contextmanager
def claimed(path: Path) -> Iterator[None]:
    """Keeps other livetrack processes from writing `path`. The claim dies with this process."""
    from filelock import FileLock, Timeout  # slow to import, and `run` seldom needs it

    marker = _beside(path, "lock")
    check_writable(path)
    try:
        lock = FileLock(marker, thread_local=False).acquire(timeout=0)
    except Timeout:
        raise OutputError(f"cannot write {path}: another livetrack is writing it") from None
    with lock:
        try:
            yield
        finally:
            with suppress(OSError):  # on Windows, the lock removes it
                marker.unlink()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write, which becomes `path` only if all goes well."""
    if path.exists() and not path.is_file():
        raise OutputError(f"cannot write {path}: it is a folder, a pipe or a device")
    partial = _beside(path, "partial")
    with claimed(path):
        try:
            partial.touch()
            yield partial
            _put_in_place(partial, path)
        except OSError as error:
            raise OutputError(f"cannot write {path}: {error.strerror or error}") from None
        finally:
            with suppress(OSError):
                partial.unlink()


def _put_in_place(finished: Path, path: Path) -> None:
    try:
        finished.replace(os.path.realpath(path))
    except PermissionError:  # Windows will not replace a file that a spreadsheet has open
        names = (path.with_stem(f"{path.stem} ({number})") for number in count(2))
        kept = finished.rename(next(name for name in names if not name.exists()))
        raise OutputError(
            f"cannot replace {path}: it is open in another program, or protected. "
            f"The new one is {kept}"
        ) from None


def _beside(path: Path, role: str) -> Path:
    """Beside the file itself, if `path` is a link."""
    file = Path(os.path.realpath(path))
    return file.with_name(f".{file.name}.{role}")


def check_writable(path: Path) -> None:
    """Before long work whose result would then be lost."""
    # On Windows, tempfile would try almost for ever in a folder that it may not write.
    trial = _beside(path, str(os.getpid()))
    try:
        trial.touch()
        trial.unlink(missing_ok=True)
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
