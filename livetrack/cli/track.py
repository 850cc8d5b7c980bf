"""`livetrack track`."""

from pathlib import Path

import click

from livetrack.cli import options
from livetrack.cli.clips import open_file
from livetrack.cli.status import progress


@click.command()
@click.argument("file")
@click.option(
    "--out",
    required=True,
    type=click.Path(path_type=Path),
    help="A .jsonl file for the messages, or an .mp4 with the landmarks drawn on.",
)
@options.overwrite
@options.tracking
def track(
    file: str,
    out: Path,
    overwrite: bool,
    gestures: Path | None,
    max_faces: int,
    rotate: int,
    mirror: bool,
    model: Path | None,
) -> None:
    """Track every frame of FILE, a video or a folder of pictures, as fast as possible."""
    stopped = options.stop_on_signals()
    from livetrack.pipeline import track_file
    from livetrack.publish.files import open_output
    from livetrack.tracking.tracker import Tracker

    source, path, length, fps = open_file(file, rotate, mirror)
    options.check_output(out, [path], overwrite)
    tracker = Tracker(model, max_faces, gestures)
    with open_output(out, fps) as write:
        results = progress(track_file(source, tracker, write, stopped), "tracking", length)
        seen = [bool(result.faces) for result in results]
    outcome = "stopped early; wrote" if stopped() else "wrote"
    click.echo(f"{outcome} {len(seen)} frames to {out}, {sum(seen)} with a face", err=True)
