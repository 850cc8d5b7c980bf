"""`livetrack replay`."""

import time
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import click

from livetrack.cli import options, outputs
from livetrack.cli.status import StatusLine

_JOINING = 0.4  # seconds in which subscribers that are waiting try to connect again


@click.command(cls=outputs.Command)
@click.argument("recording", type=click.Path(path_type=Path))
@click.option(
    "--speed",
    type=options.Number(0.01),
    default=1.0,
    show_default=True,
    help="How many times the recorded pace; `inf` is as fast as possible.",
)
@click.option("--loop", is_flag=True, help="Start again at the end, as a new run.")
@outputs.options
def replay(recording: Path, speed: float, loop: bool, **values: Any) -> None:
    """Publish RECORDING again: a file from `run --record`, or a .jsonl from `track`."""
    stopped, destinations = options.Stop(), outputs.Destinations.taken_from(values)
    from livetrack.outputs.packet import Outputs
    from livetrack.outputs.recording import first_face, read_recording
    from livetrack.pipeline.replay import replay

    first_source = next(read_recording(recording))["source"]
    with ExitStack() as stack:
        publisher = destinations.publisher(stack, lossless=speed > 1 and not loop)
        line = stack.enter_context(closing(StatusLine(publisher.name)))
        others = destinations.others(stack, first_source, lambda: first_face(recording))
        send = Outputs([publisher, *others, line]).send
        time.sleep(_JOINING)
        while True:
            for packet in replay(recording, speed, stopped):
                send(packet)
            if stopped() or not loop:
                break
