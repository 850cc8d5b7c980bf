"""Writes a track to a file: the messages as JSON lines, or a video with the faces drawn on."""

import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

import cv2
import numpy as np

from livetrack.errors import OutputError
from livetrack.publish.drawing import draw
from livetrack.publish.message import Message
from livetrack.result import Face, Result

Write = Callable[[np.ndarray, Result, Message], object]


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


def save_drawing(path: Path, image: np.ndarray, faces: list[Face]) -> None:
    with suppress(OSError):  # writing the file then says what is wrong
        path.parent.mkdir(parents=True)
    with replacing(path) as partial:
        partial.write_bytes(cv2.imencode(path.suffix, draw(image, faces))[1].tobytes())


def open_output(path: Path, fps: float) -> AbstractContextManager[Write]:
    formats = {".jsonl": _json_lines, ".mp4": _video}
    if path.suffix.lower() not in formats:
        raise OutputError(f"cannot write {path}: its name must end in {' or '.join(formats)}")
    return formats[path.suffix.lower()](path, fps)


@contextmanager
def _json_lines(path: Path, _fps: float) -> Iterator[Write]:
    with replacing(path) as partial, partial.open("w", encoding="utf-8") as file:
        yield lambda _image, _result, message: print(
            json.dumps(message, separators=(",", ":")), file=file
        )


@contextmanager
def _video(path: Path, fps: float) -> Iterator[Write]:
    writer = cv2.VideoWriter()
    sizes: list[tuple[int, int]] = []

    def write(image: np.ndarray, result: Result, _message: Message) -> None:
        size = (image.shape[1], image.shape[0])
        if not sizes:
            writer.open(str(partial), cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*"mp4v"), fps, size)
        sizes.append(size)
        # A folder's pictures may differ in size, and the writer would drop those without a word.
        writer.write(cv2.resize(draw(image, result.faces), sizes[0]))

    with replacing(path) as partial:
        try:
            yield write
        finally:
            writer.release()
        # The writer reports no failure, not even a full disk.
        if cv2.VideoCapture(str(partial), cv2.CAP_FFMPEG).get(cv2.CAP_PROP_FRAME_COUNT) < len(
            sizes
        ):
            raise OSError("the video could not be encoded, or the disk is full")
