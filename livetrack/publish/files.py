"""Writes a track to a file: the messages as JSON lines, or a video with the faces drawn on."""

import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import cv2
import numpy as np

from livetrack.archive import make_folder, replacing
from livetrack.errors import OutputError
from livetrack.publish.drawing import draw
from livetrack.publish.message import Message
from livetrack.result import Result

Write = Callable[[np.ndarray, Result, Message], object]


def save_picture(path: Path, image: np.ndarray) -> None:
    make_folder(path.parent)
    with replacing(path) as partial:
        partial.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())


def open_output(path: Path, fps: float) -> AbstractContextManager[Write]:
    formats = {".jsonl": _json_lines, ".mp4": _drawn_video}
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
def _drawn_video(path: Path, fps: float) -> Iterator[Write]:
    with video_writer(path, fps) as write:
        yield lambda image, result, _message: write(draw(image, result.faces))


@contextmanager
def video_writer(path: Path, fps: float) -> Iterator[Callable[[np.ndarray], None]]:
    writer, size, count = cv2.VideoWriter(), (0, 0), 0

    def write(image: np.ndarray) -> None:
        nonlocal size, count
        if not count:
            size = (image.shape[1], image.shape[0])
            writer.open(str(partial), cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*"mp4v"), fps, size)
        count += 1
        # A folder's pictures may differ in size, and the writer would drop those without a word.
        writer.write(cv2.resize(image, size))

    with replacing(path) as partial:
        try:
            yield write
        finally:
            writer.release()
        # The writer reports no failure, not even a full disk.
        if cv2.VideoCapture(str(partial), cv2.CAP_FFMPEG).get(cv2.CAP_PROP_FRAME_COUNT) < count:
            raise OSError("the video could not be encoded, or the disk is full")
