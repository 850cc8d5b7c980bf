"""`livetrack run`."""

import logging
import os
import re
import sys
import threading
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from livetrack.cli import options, outputs
from livetrack.cli.status import StatusLine
from livetrack.limits import MAX_SOURCES
from livetrack.outputs.network import HostPort
from livetrack.pipeline.settings import Settings

if TYPE_CHECKING:
    from livetrack.capture.source import Source

_VIEW_AT = HostPort("127.0.0.1", 5557)
_FIRST_CAMERA = "camera:"

log = logging.getLogger("livetrack")


def _size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"([1-9]\d{0,4})[xX\u00d7]([1-9]\d{0,4})", text)):
        raise click.BadParameter(f"{text!r} is not a size such as 1280x720")
    return int(match[1]), int(match[2])


@click.command(cls=outputs.Command)
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@click.option("--view", is_flag=True, help="Show it in a browser.")
@click.option(
    "--view-at",
    type=outputs.host_port,
    metavar="HOST:PORT",
    help=f"Serve the viewer here.  [default: {_VIEW_AT}]",
)
@outputs.options
@click.option("--record", type=click.Path(path_type=Path), help="Keep the messages, for `replay`.")
@options.overwrite
@click.option("--name", "names", multiple=True, help="What to publish each SOURCE as, in order.")
@click.option("--size", type=_size, metavar="WxH", help="The size to ask of a webcam.")
@click.option("--fps", type=options.Number(1, 1000), help="The frame rate to ask of a webcam.")
@click.option(
    "--wait/--no-wait", default=True, help="Wait for a camera that is absent at the start."
)
@options.tracking
def run(
    sources: tuple[str, ...],
    view: bool,
    view_at: HostPort | None,
    record: Path | None,
    overwrite: bool,
    names: tuple[str, ...],
    **values: Any,
) -> None:
    """Track each SOURCE live, and publish the faces.

    SOURCE is a camera's index or name (the first by default), an rtsp:// or http:// address, a
    video file, a folder of pictures, or `demo`, which needs no camera.
    """
    stopped, sources = options.Stop(), sources or (_FIRST_CAMERA,)
    destinations = outputs.Destinations.taken_from(values)
    settings = Settings(**values, viewed=bool(view or view_at))
    if len(sources) > MAX_SOURCES or len(names) > len(sources):
        raise click.UsageError(f"give at most {MAX_SOURCES} sources, and at most a --name for each")
    with ExitStack() as stack:
        # Bound before the slow imports, so that waiting subscribers have joined by the first frame.
        publisher = destinations.publisher(stack)
        from livetrack.outputs.packet import Outputs

        found = [settings.source(source) for source in sources]
        names = _distinct([*names, *(source.name for source in found[len(names) :])])
        everywhere = [publisher, *destinations.others(stack, names[0])]
        if record:
            recorder = _recorder(record, found, settings, overwrite)
            everywhere.append(stack.enter_context(closing(recorder)))
        commands: Any = tuple
        if settings.viewed:
            from livetrack.view.viewer import Viewer

            viewer = Viewer(view_at or _VIEW_AT, destinations.insecure)
            stack.callback(viewer.close)
            everywhere, commands = [*everywhere, viewer], viewer.commands
            log.info("the viewer is at %s", viewer.name)
            if view:
                _open_in_browser(viewer.name)
        if len(sources) == 1:
            from livetrack.pipeline.live import track_live

            packets = track_live(found[0], names[0], settings, commands, stopped)
        else:
            from livetrack.pipeline.workers import track_many

            packets = track_many(
                dict(zip(names, sources, strict=True)), settings, commands, stopped
            )
        line = stack.enter_context(closing(StatusLine(publisher.name)))
        send = Outputs([*everywhere, line]).send
        for packet in stack.enter_context(closing(packets)):
            send(packet)
    from livetrack.capture import thread

    # All is closed but a read from a frozen camera, which would hold up the exit for seconds.
    if any(each.name == thread.NAME for each in threading.enumerate()):
        os._exit(0)


def _distinct(names: list[str]) -> tuple[str, ...]:
    taken: list[str] = []
    for name in map(click.format_filename, names):
        numbered = (f"{name} ({number})" for number in range(2, len(names) + 2))
        taken.append(next(each for each in (name, *numbered) if each not in taken))
    return tuple(taken)


def _recorder(path: Path, sources: "list[Source]", settings: Settings, overwrite: bool) -> Any:
    from livetrack.outputs.recording import Recorder

    inputs = [
        settings.model,
        settings.gestures,
        settings.profile,
        *(source.path for source in sources),
    ]
    options.check_output(path, list(filter(None, inputs)), overwrite)
    return Recorder(path)


def _open_in_browser(url: str) -> None:
    import webbrowser

    # With no screen, a text browser would take over the terminal.
    if sys.platform != "linux" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"}:
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
