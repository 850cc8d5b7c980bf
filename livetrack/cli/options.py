"""What several commands share."""

import signal
from collections.abc import Callable
from pathlib import Path

import click

from livetrack.errors import OutputError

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
max_faces = click.option(
    "--max-faces",
    type=click.IntRange(1, 32),
    default=1,
    show_default=True,
    help="How many faces to follow.",
)
rotate = click.option(
    "--rotate",
    type=click.Choice([0, 90, 180, 270]),
    default=0,
    help="Turn each frame clockwise, in degrees.",
)
mirror = click.option("--mirror", is_flag=True, help="Undo a mirrored picture, after any --rotate.")
overwrite = click.option("--overwrite", is_flag=True, help="Replace an output that exists.")


def tracking(command: Callable[..., None]) -> Callable[..., None]:
    """The options of every command that runs a tracker over a source."""
    return gestures(max_faces(rotate(mirror(model(command)))))


def stop_on_signals() -> Callable[[], bool]:
    """Turn Ctrl-C and SIGTERM into a flag, so that a command can finish its frame and tidy up."""
    received: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _frame: received.append(number))
    return lambda: bool(received)


def check_output(output: Path, inputs: list[Path], may_overwrite: bool) -> None:
    if not output.exists():
        return
    if any(path.exists() and output.samefile(path) for path in inputs):
        raise OutputError(f"{output} is an input; choose another name for the output")
    if not may_overwrite:
        raise OutputError(f"{output} exists; add --overwrite to replace it")
