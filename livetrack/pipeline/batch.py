"""A file, tracked as fast as it can be decoded."""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import replace
from itertools import count, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from livetrack.errors import OutputError
from livetrack.outputs.files import Original, Write, open_output
from livetrack.outputs.tables import Layout
from livetrack.parallel import in_threads
from livetrack.pipeline.settings import Settings
from livetrack.result import Result
from livetrack.tracking.headcount import Headcount

log = logging.getLogger("livetrack")


class Tally(NamedTuple):
    frames: int
    with_a_face: int
    written: list[Path]
    whole: bool


class Job(NamedTuple):
    path: Path
    outputs: list[Path]
    settings: Settings
    overwrite: bool


def track_file(
    job: Job, stopped: Callable[[], bool], advance: Callable[[], object] = lambda: None
) -> Tally:
    """An output that fails is reported and removed, and the others go on."""
    path, settings = job.path, job.settings
    source, tracker = settings.source(path), settings.tracker()
    layout = Layout(settings.max_faces, tracker.blank_face(), settings.fov)
    headcount, fps = Headcount(tracker), source.claims()[1]
    is_folder, frames, with_a_face, whole = path.is_dir(), 0, 0, False
    original = Original(source.name, fps, None if is_folder else path)
    with ExitStack() as stack:
        outputs = stack.enter_context(_Outputs())
        for output in job.outputs:
            outputs.add(output, open_output(output, original, layout, lambda: not whole))
            # Another process may have finished it since the command began.
            if output.exists() and not job.overwrite:
                raise OutputError(f"{output} exists; add --overwrite to replace it")
        reader = stack.enter_context(closing(source.read()))
        decoded = in_threads(lambda _: next(reader, None), count(), threads=1)
        for image, t in filter(None, takewhile(bool, stack.enter_context(closing(decoded)))):
            if stopped() or not outputs:
                break
            result = tracker.update(image, t)
            headcount.update(image, result)
            # A picture keeps its number though one before it was left out.
            outputs.write(image, replace(result, frame=round(t * fps)) if is_folder else result)
            frames, with_a_face = frames + 1, with_a_face + bool(result.faces)
            advance()
        else:
            whole = True
        written = outputs.finish(whole, frames)
    if warning := headcount.warning(source.name):
        log.warning("%s", warning)
    return Tally(frames, with_a_face, written, whole)


class _Outputs(ExitStack):
    """Files that are being written. Each can fail alone."""

    def __init__(self) -> None:
        super().__init__()
        self._open: dict[Path, tuple[Write, ExitStack]] = {}

    def __bool__(self) -> bool:
        return bool(self._open)

    def add(self, path: Path, opening: AbstractContextManager[Write]) -> None:
        stack = self.enter_context(ExitStack())
        self._open[path] = stack.enter_context(opening), stack

    def write(self, image: np.ndarray, result: Result) -> None:
        for path, (write, _) in list(self._open.items()):
            try:
                write(image, result)
            except OSError as error:
                self._close(path, error)

    def finish(self, whole: bool, frames: int) -> list[Path]:
        """Those that are written. A part of a track never takes the place of an older file."""
        for path in [] if whole else list(self._open):
            if path.exists() or not frames:
                kept = "is left as it was" if path.exists() else "is not written"
                self._close(path, OutputError(f"stopped early; {path} {kept}"))
        return [path for path in list(self._open) if self._close(path, None)]

    def _close(self, path: Path, failure: Exception | None) -> bool:
        try:
            with self._open.pop(path)[1]:
                if failure:
                    raise failure
        except OutputError as error:
            log.error("%s", error)
            return False
        return True
