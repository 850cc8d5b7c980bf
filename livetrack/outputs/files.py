"""Writes a track to a file: as messages, as a table, or as a video with the faces drawn on."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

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


class Original(NamedTuple):
    """What a track is made from."""

    name: str
    fps: float
    video: Path | None  # to take the sound from


def save_picture(path: Path, image: np.ndarray) -> None:
    make_folder(path.parent)
    with replacing(path) as partial:
        partial.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())


def check_format(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise OutputError(f"cannot write {path}: its name must end in one of {', '.join(FORMATS)}")


@contextmanager
def open_output(
    path: Path, original: Original, layout: Layout, stopped: Callable[[], bool]
) -> Iterator[Write]:
    """It is written whole or not at all."""
    match path.suffix.lower():
        case ".jsonl":
            run = Run(original.name)
            with replacing(path) as partial, partial.open("wb") as file:
                yield lambda _, r: file.write(json_line(run.message(r, r.frame, time.time())))
        case ".mp4":
            from livetrack.outputs.video import video_writer  # it imports PyAV

            encoding = video_writer(path, original.fps, original.video, stopped)
            with encoding as write, _behind() as later:
                yield lambda image, r: later(lambda: write(draw(image, r.faces), r.t))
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
