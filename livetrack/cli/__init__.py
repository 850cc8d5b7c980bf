"""The `livetrack` command. Each subcommand imports what it needs when it runs, to start quickly."""

import os
from typing import Any

import click

from livetrack.cli.analyze import analyze
from livetrack.cli.detect import detect
from livetrack.cli.listen import listen
from livetrack.cli.run import run
from livetrack.cli.sync import sync
from livetrack.cli.teach import teach
from livetrack.cli.track import track
from livetrack.cli.train import train
from livetrack.errors import LivetrackError

_ENVIRONMENT = {
    # OpenCV and FFmpeg would bury our one-line errors, and can print a camera's address.
    "OPENCV_LOG_LEVEL": "SILENT",
    "OPENCV_FFMPEG_LOGLEVEL": "-8",
    # The matrices are small: further threads would only spin.
    "OPENBLAS_NUM_THREADS": "1",
}


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        for name, value in _ENVIRONMENT.items():
            os.environ.setdefault(name, value)
        try:
            return super().invoke(ctx)
        except LivetrackError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_Commands, commands=[run, listen, track, detect, train, analyze, sync, teach])
@click.version_option(package_name="livetrack")
def main() -> None:
    """A real-time face tracker. Try `livetrack run demo`, and `livetrack listen` beside it."""
