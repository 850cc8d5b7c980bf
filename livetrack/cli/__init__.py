"""The `livetrack` command. Each subcommand imports what it needs when it runs, to start quickly."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import click

from livetrack.cli import console
from livetrack.cli.status import show_notes
from livetrack.errors import LivetrackError, without_passwords
from livetrack.limits import MAX_PIXELS

_ENVIRONMENT = {
    # OpenCV would bury our one-line errors.
    "OPENCV_LOG_LEVEL": "SILENT",
    "OPENCV_IO_MAX_IMAGE_PIXELS": str(MAX_PIXELS),
    # With them, some webcams take a minute to open on Windows.
    "OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS": "0",
    # The matrices are small: further threads would only spin.
    "OPENBLAS_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",  # NumPy uses Apple's library on macOS
}
_COMMANDS = "analyze calibrate cameras detect keys listen replay run sync teach track train"


class _Commands(click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """The real one, from its module. Those in `commands` are only names."""
        if cmd_name not in self.commands:
            return None
        return getattr(import_module(f"livetrack.cli.{cmd_name}"), cmd_name)

    def main(self, args: Sequence[str] | None = None, *more: Any, **options: Any) -> Any:
        if args is None:  # the process is ours, and not that of a program which calls us
            console.print_any_text()
            console.unify_signals()
            args = console.expanded(sys.argv[1:]) if sys.platform == "win32" else sys.argv[1:]
        return super().main(args, *more, **options)

    def invoke(self, ctx: click.Context) -> Any:
        for name, value in _ENVIRONMENT.items():
            os.environ.setdefault(name, value)
        show_notes()
        try:
            return super().invoke(ctx)
        except LivetrackError as error:
            raise click.ClickException(without_passwords(str(error))) from None
        except click.UsageError as error:  # it quotes the words that it could not place
            raise click.UsageError(without_passwords(error.format_message()), error.ctx) from None


@click.group(cls=_Commands, commands=[click.Command(name) for name in _COMMANDS.split()])
@click.version_option(package_name="livetrack")
def main() -> None:
    """A real-time face tracker. Try `livetrack run demo --view`."""
