"""`livetrack teach`."""

import math
from contextlib import closing
from pathlib import Path

import click

import livetrack
from livetrack.cli import options
from livetrack.errors import GestureError

_LEAD_IN = 1.0  # seconds that are tracked before a span, so that the landmarks have settled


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
    "--start", type=options.Number(0), help="Where the gesture begins in a clip, in seconds."
)
@click.option("--end", type=options.Number(0), help="Where it ends.")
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
    from livetrack.capture.reader import find_source
    from livetrack.gestures.lesson import Lesson

    if end is not None and end <= (start or 0):
        raise GestureError("--end must come after --start")
    found, tracker = find_source(source), livetrack.Tracker(model)
    live = found.live
    if live and (start, end) != (None, None):
        raise GestureError("--start and --end are for clips, not for a camera or a stream")
    span = None if live else (start or 0, math.inf if end is None else end)
    lesson, said = Lesson(tracker.model, name, path, overwrite, span), ""
    with closing(livetrack.frames(source, rotate, mirror)) as frames:
        for image, t in frames:
            if t >= (start or 0) - _LEAD_IN and lesson.watch(image, tracker.update(image, t)):
                break
            if lesson.prompt != said:
                click.echo(said := lesson.prompt, err=True)
        else:
            if live:
                raise GestureError(f"{found.name} stopped before the gesture was over")
            lesson.finish()
    click.echo(lesson.prompt, err=True)
