"""A file, tracked as fast as it can be decoded."""

import logging
from collections.abc import Callable
from contextlib import ExitStack, closing
from itertools import count, takewhile
from pathlib import Path
from typing import NamedTuple

from livetrack.capture.files import length_and_rate
from livetrack.errors import OutputError
from livetrack.outputs.files import Write, open_output
from livetrack.outputs.tables import Layout
from livetrack.parallel import in_threads
from livetrack.pipeline.settings import Settings

log = logging.getLogger("livetrack")


class Tally(NamedTuple):
    frames: int
    with_a_face: int
    written: list[Path]


def track_file(
    path: Path,
    outputs: list[Path],
    settings: Settings,
    stopped: Callable[[], bool],
    advance: Callable[[], object] = lambda: None,
) -> Tally:
    """An output that fails is reported and removed, and the others go on."""
    source, tracker = settings.source(path), settings.tracker()
    layout = Layout(settings.max_faces, tracker.blank_face())
    fps, frames, with_a_face = length_and_rate(path)[1], 0, 0
    writers: dict[Path, tuple[Write, ExitStack]] = {}

    def close(output: Path, failure: OSError | None) -> None:
        try:
            with writers.pop(output)[1]:
                if failure:
                    raise failure
            written.append(output)
        except OutputError as error:
            log.error("%s", error)

    written: list[Path] = []
    with ExitStack() as everything:
        for output in outputs:
            stack = everything.enter_context(ExitStack())
            writers[output] = (
                stack.enter_context(open_output(output, source.name, fps, layout)),
                stack,
            )
        reader = everything.enter_context(closing(source.read()))
        decoded = in_threads(lambda _: next(reader, None), count(), threads=1)
        for image, t in filter(None, takewhile(bool, everything.enter_context(closing(decoded)))):
            result = tracker.update(image, t)
            for output, (write, _) in list(writers.items()):
                try:
                    write(image, result)
                except OSError as error:
                    close(output, error)
            frames, with_a_face = frames + 1, with_a_face + bool(result.faces)
            advance()
            if stopped() or not writers:
                break
        for output in list(writers):
            close(output, None)
    return Tally(frames, with_a_face, written)
