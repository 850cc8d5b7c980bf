"""`livetrack teach`."""

import itertools
import math
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

import livetrack
from livetrack.cli import options
from livetrack.errors import GestureError

if TYPE_CHECKING:
    import numpy as np

    Tracked = Iterator[tuple[np.ndarray, livetrack.Result]]

_COUNTDOWN, _RECORDING = 3, 3.0  # seconds
_LEAD_IN = 1.0  # seconds that are tracked before a span, so that the landmarks have settled
_PATIENCE = 20.0  # seconds to wait for a face at the camera


@click.command()
@click.argument("name")
@click.argument("source", default="0")
@click.option(
    "--gestures",
    "path",
    type=click.Path(path_type=Path),
    default="gestures.npz",
    show_default=True,
    help="The file to add the gesture to.",
)
@click.option(
    "--start", type=click.FloatRange(0), help="Where the gesture begins in a clip, in seconds."
)
@click.option("--end", type=click.FloatRange(0), help="Where it ends.")
@click.option("--overwrite", is_flag=True, help="Replace a gesture of the same name.")
@options.rotate
@options.mirror
@options.model
def teach(
    name: str,
    source: str,
    path: Path,
    start: float | None,
    end: float | None,
    overwrite: bool,
    rotate: int,
    mirror: bool,
    model: Path | None,
) -> None:
    """Learn the gesture NAME from one example, so that `run --gestures` reports it.

    From a camera (the first by default) or a stream, it counts down and records three seconds.
    From a clip it takes the span from --start to --end. Begin and end with the face at rest.
    """
    from livetrack.behaviour import gesture_file
    from livetrack.capture.reader import find_source
    from livetrack.detector.model import load_model
    from livetrack.tracking.teaching import gesture_of, record_example

    gesture_file.check_name(name)
    if end is not None and end <= (start or 0):
        raise GestureError("--end must come after --start")
    examples = gesture_file.read_examples(path) if path.exists() else {}
    if name in examples and not overwrite:
        raise GestureError(f"{path} already has '{name}'; add --overwrite to replace it")
    found, tracker = find_source(source), livetrack.Tracker(model)
    if found.live and (start, end) != (None, None):
        raise GestureError("--start and --end are for clips, not for a camera or a stream")
    frames = livetrack.frames(source, rotate, mirror)
    wanted = itertools.dropwhile(lambda timed: timed[1] < (start or 0) - _LEAD_IN, frames)
    tracked = ((image, tracker.update(image, t)) for image, t in wanted)
    if found.live:
        start = _count_down(tracked)
        end = start + _RECORDING
    span = _span(tracked, start or 0, math.inf if end is None else end, gesture_file.MAX_SECONDS)
    examples[name] = record_example(load_model(model), span)
    frames.close()
    gesture = gesture_of(load_model(model), name, examples[name])
    gesture_file.write_examples(path, examples)
    click.echo(f"taught '{name}' to {path}: it moves the {' and '.join(gesture.parts)}", err=True)


def _count_down(tracked: "Tracked") -> float:
    """The time at which recording starts."""
    click.echo("Face the camera, and rest.", err=True)
    begun, said = None, None
    for _, result in tracked:
        t = result.t or 0.0
        if not result.faces and t > _PATIENCE:
            break
        begun = (t if begun is None else begun) if result.faces else None
        left = None if begun is None else math.ceil(begun + _COUNTDOWN - t)
        if left is not None and left <= 0:
            click.echo("Now!", err=True)
            return t
        if left and left != said:
            click.echo(f"{left}...", err=True)
        said = left
    raise GestureError("no face stayed in view")


def _span(tracked: "Tracked", start: float, end: float, longest: float) -> "Tracked":
    for image, result in tracked:
        t = result.t or 0.0
        if t > end:
            return
        if t > start + longest:
            raise GestureError(
                f"a gesture may last {longest:.0f} s at most: give --start and --end"
            )
        if t >= start:
            yield image, result
