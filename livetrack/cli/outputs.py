"""The options that `run` and `replay` share: where the messages go."""

import logging
import re
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from livetrack.message import DEFAULT_ENDPOINT
from livetrack.outputs.network import HostPort

if TYPE_CHECKING:
    from livetrack.outputs.packet import Output
    from livetrack.outputs.publisher import Publisher

_PORTS = {"--opentrack": 4242, "--osc": 8338, "--websocket": 5558}
_HOST_PORT = re.compile(r"(?:(\[[^]]+\]|[\w.-]*):)?(\d{1,5})")
_LOOKS_LIKE_ONE = re.compile(r"(\[[^]]+\]|[\w.-]*):\d+|\d{4,}|(\d+\.){3}\d+|localhost")

log = logging.getLogger("livetrack")


def host_port(text: str) -> HostPort:
    match = _HOST_PORT.fullmatch(text)
    if not match or int(match[2]) > 65535:
        raise click.BadParameter(f"{text!r} is not a PORT or a HOST:PORT")
    return HostPort((match[1] or "127.0.0.1").strip("[]"), int(match[2]))


class Command(click.Command):
    """Lets the address be left out even before an argument, as in `run --osc clip.mp4`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        words = [
            f"{word}={_PORTS[word]}"
            if word in _PORTS and not _LOOKS_LIKE_ONE.fullmatch(then)
            else word
            for word, then in zip(args, [*args[1:], ""], strict=False)
        ]
        return super().parse_args(ctx, words)


def _address(name: str, purpose: str) -> Callable:
    text = f"{purpose}  [default: 127.0.0.1:{_PORTS[name]}]"
    return click.option(name, type=host_port, multiple=True, metavar="[HOST:PORT]", help=text)


_OPTIONS = (
    click.option(
        "--bind",
        default=DEFAULT_ENDPOINT,
        show_default=True,
        help="The ZeroMQ endpoint to publish on.",
    ),
    click.option(
        "--keys",
        type=click.Path(path_type=Path),
        help="Encrypt ZeroMQ, and admit only the clients in this folder from `keys`.",
    ),
    click.option("--insecure", is_flag=True, help="Allow listening beyond loopback unencrypted."),
    _address("--opentrack", "Send the head's pose to opentrack."),
    _address("--osc", "Send FaceOSC's messages, and ours."),
    _address("--websocket", "Serve the messages as JSON."),
    click.option(
        "--allow-origin",
        "origins",
        multiple=True,
        metavar="ORIGIN",
        help="A site that may read --websocket, such as http://localhost:8000.",
    ),
)


def options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


class Destinations(NamedTuple):
    bind: str
    keys: Path | None
    insecure: bool
    opentrack: tuple[HostPort, ...]
    osc: tuple[HostPort, ...]
    websocket: tuple[HostPort, ...]
    origins: tuple[str, ...]

    @classmethod
    def taken_from(cls, values: dict[str, Any]) -> "Destinations":
        return cls(*map(values.pop, cls._fields))

    def publisher(self, stack: ExitStack, lossless: bool = False) -> "Publisher":
        from livetrack.outputs.publisher import Publisher

        return stack.enter_context(
            closing(Publisher(self.bind, self.keys, self.insecure, lossless))
        )

    def others(self, stack: ExitStack, first_source: str) -> "list[Output]":
        """Each is imported only if it is used."""
        from livetrack.outputs.packet import OneSource

        outputs: list[Output] = []
        for to in self.opentrack:
            from livetrack.outputs.opentrack import Opentrack

            outputs.append(OneSource(stack.enter_context(closing(Opentrack(to))), first_source))
        for to in self.osc:
            from livetrack.outputs.osc import OscSender

            outputs.append(OneSource(stack.enter_context(closing(OscSender(to))), first_source))
        for at in self.websocket:
            from livetrack.view.feed import Feed

            outputs.append(stack.enter_context(closing(Feed(at, self.origins, self.insecure))))
            log.info("JSON is at %s", outputs[-1].name)
        return outputs
