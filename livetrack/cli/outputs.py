"""The options that `run` and `replay` share: where the messages go."""

import re
from collections.abc import Callable
from pathlib import Path

import click

from livetrack.cli.destinations import Destinations as Destinations
from livetrack.message import DEFAULT_ENDPOINT
from livetrack.outputs.network import HostPort

_PORTS = {
    "--opentrack": 4242,
    "--osc": 8338,
    "--vmc": 39539,
    "--ifacialmocap": 49983,
    "--livelink": 11111,
    "--openseeface": 11573,
    "--websocket": 5558,
}
_HOST_PORT = re.compile(r"(?:(\[[^]]+\]|[\w.-]*):)?(\d{1,5})")
_LOOKS_LIKE_ONE = re.compile(r"(\[[^]]+\]|[\w.-]*):\d+|\d{4,}|(\d+\.){3}\d+|localhost")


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
    _address("--vmc", "Drive a VRM avatar in VSeeFace, Warudo, VNyan, Blender or Godot."),
    click.option(
        "--vmc-shapes",
        type=click.Choice(["both", "arkit", "vrm"]),
        default="both",
        show_default=True,
        help="Which blendshapes --vmc sends. Choose one set for an avatar that has both.",
    ),
    _address("--ifacialmocap", "Send what the app iFacialMocap sends."),
    click.option(
        "--ifacialmocap-at",
        type=host_port,
        metavar="HOST:PORT",
        help="Wait here for an iFacialMocap receiver's greeting, as the phone does.",
    ),
    _address("--livelink", "Send what the app Live Link Face sends, to Unreal."),
    _address("--openseeface", "Send OpenSeeFace's packets to VTube Studio, VSeeFace or VPuppr."),
    click.option("--lsl", is_flag=True, help="Offer faces and events to Lab Streaming Layer."),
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
