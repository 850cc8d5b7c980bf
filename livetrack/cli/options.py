"""What several commands share."""

import math
import signal
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from livetrack.config import LEAST_MIN_FACE
from livetrack.errors import OutputError
from livetrack.limits import MAX_FACES


class Number(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        return self.fail("nan is not a number", param, ctx) if math.isnan(number) else number


fov = click.option(
    "--fov",
    type=Number(1, 170),
    default=60.0,
    show_default=True,
    help="The camera's field of view, in degrees across the frame's longer side.",
)
model = click.option(
    "--model",
    type=click.Path(path_type=Path),
    help="A model file.  [default: the shipped face model]",
)
gestures = click.option(
    "--gestures",
    type=click.Path(path_type=Path),
    help="Report the gestures in this file, from `teach`.",
)
profile = click.option(
    "--profile",
    type=click.Path(path_type=Path),
    help="Read expressions by this person's own range, from `calibrate`.",
)
max_faces = click.option(
    "--max-faces",
    type=click.IntRange(1, MAX_FACES),
    default=1,
    show_default=True,
    help="How many faces to follow.",
)
min_face = click.option(
    "--min-face",
    type=Number(LEAST_MIN_FACE, 10_000),
    metavar="PIXELS",
    help="The smallest face to find, between its outer eye corners. "
    "By default faces are found reliably from 30, and smaller ones are kept too.",
)
rotate = click.option(
    "--rotate",
    type=click.Choice([0, 90, 180, 270]),
    default=0,
    help="Turn each frame clockwise, in degrees.",
)
mirror = click.option("--mirror", is_flag=True, help="Undo a mirrored picture, after any --rotate.")
mesh = click.option("--mesh", is_flag=True, help="Give each face its 478 points in 3D.")
overwrite = click.option("--overwrite", is_flag=True, help="Replace an output that exists.")


def tracking(command: Callable[..., None]) -> Callable[..., None]:
    """The options of every command that runs a tracker over a source."""
    return gestures(max_faces(min_face(fov(rotate(mirror(mesh(profile(model(command)))))))))


class Stop:
    """Turns Ctrl-C and SIGTERM into a flag, so that a command can finish its frame and tidy up."""

    def __init__(self) -> None:
        self.signal = 0
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda number, _frame: setattr(self, "signal", number))

    def __call__(self) -> bool:
        return bool(self.signal)


def check_output(output: Path, inputs: list[Path], may_overwrite: bool) -> None:
    if not output.exists():
        return
    if output.is_dir():
        raise OutputError(f"cannot write {output}: it is a folder")
    if any(path.exists() and output.samefile(path) for path in inputs):
        raise OutputError(f"{output} is an input; choose another name for the output")
    if not may_overwrite:
        raise OutputError(f"{output} exists; add --overwrite to replace it")
