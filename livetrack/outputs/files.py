"""Writes a track to a file: as messages, as a table, or as a video with the faces drawn on."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np

from livetrack.archive import make_folder, replacing
from livetrack.errors import OutputError
from livetrack.message.writing import Run
from livetrack.outputs.drawing import draw
from livetrack.outputs.recording import json_line
from livetrack.outputs.tables import Layout, csv_table, npz_table
from livetrack.parallel import AHEAD
from livetrack.result import Result

FORMATS = (".jsonl", ".csv", ".npz", ".mp4")
Write = Callable[[np.ndarray, Result], object]


def save_picture(path: Path, image: np.ndarray) -> None:
    make_folder(path.parent)
    with replacing(path) as partial:
        partial.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())


def check_format(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise OutputError(f"cannot write {path}: its name must end in one of {', '.join(FORMATS)}")


@contextmanager
def open_output(path: Path, source: str, fps: float, layout: Layout) -> Iterator[Write]:
    """It is written whole or not at all."""
    match path.suffix.lower():
        case ".jsonl":
            run = Run(source)
            with replacing(path) as partial, partial.open("wb") as file:
                yield lambda _, r: file.write(json_line(run.message(r, r.frame, time.time())))
        case ".mp4":
            with video_writer(path, fps) as write, _behind() as later:
                yield lambda image, result: later(lambda: write(draw(image, result.faces)))
        case suffix:
            with (csv_table if suffix == ".csv" else npz_table)(path, layout) as add:
                yield lambda _, result: add(result)


@contextmanager
def _behind() -> Iterator[Callable[[Callable[[], None]], None]]:
    """Does jobs in order on another thread, falling only a few behind."""
    with ThreadPoolExecutor(1, "livetrack encode") as thread:
        pending: deque[Future] = deque()

        def later(job: Callable[[], None]) -> None:
            pending.append(thread.submit(job))
            if len(pending) > AHEAD:
                pending.popleft().result()

        yield later
        for future in pending:
            future.result()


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
        writer.write(image if image.shape[1::-1] == size else cv2.resize(image, size))

    with replacing(path) as partial:
        try:
            yield write
        finally:
            writer.release()
        # The writer reports no failure, not even a full disk.
        if cv2.VideoCapture(str(partial), cv2.CAP_FFMPEG).get(cv2.CAP_PROP_FRAME_COUNT) < count:
            raise OSError("the video could not be encoded, or the disk is full")
