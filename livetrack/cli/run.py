"""`livetrack run`."""

from contextlib import closing
from pathlib import Path

import click

from livetrack.cli import options
from livetrack.cli.status import StatusLine
from livetrack.publish import DEFAULT_ENDPOINT


@click.command()
@click.argument("source", default="0")
@click.option(
    "--bind", default=DEFAULT_ENDPOINT, show_default=True, help="The ZeroMQ endpoint to publish on."
)
@options.tracking
def run(
    source: str,
    bind: str,
    gestures: Path | None,
    max_faces: int,
    rotate: int,
    mirror: bool,
    model: Path | None,
) -> None:
    """Track SOURCE live, and publish the faces.

    SOURCE is a camera's index (the first by default), an rtsp:// or http:// address, a video file,
    a folder of pictures, or `demo`, which needs no camera.
    """
    stopped = options.stop_on_signals()
    from livetrack.publish.publisher import Publisher

    # Bound before the slow imports, so that waiting subscribers have joined by the first frame.
    with Publisher(bind) as publisher:
        from livetrack.capture.reader import find_source
        from livetrack.pipeline import run_live
        from livetrack.tracking.tracker import Tracker

        steps = run_live(
            find_source(source, rotate, mirror),
            Tracker(model, max_faces, gestures),
            publisher,
            stopped,
        )
        with closing(steps), closing(StatusLine(publisher.endpoint)) as line:
            for result, cost, dropped in steps:
                line.update(result, cost, dropped)
