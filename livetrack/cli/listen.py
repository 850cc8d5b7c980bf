"""`livetrack listen`."""

import json
import signal
import sys
from contextlib import suppress

import click

import livetrack
from livetrack.result import Face, Result

_SILENCE = 1  # seconds in which every running source speaks at least twice


@click.command()
@click.argument("endpoints", nargs=-1)
@click.option("--json", "as_json", is_flag=True, help="Print each whole message as a line of JSON.")
@click.option("--count", type=click.IntRange(1), help="Stop after this many messages.")
@click.option("--key", type=click.Path(), help="This client's file from `keys`.")
def listen(endpoints: tuple[str, ...], as_json: bool, count: int | None, key: str | None) -> None:
    """Print what the publishers at ENDPOINTS send (by default, tcp://127.0.0.1:5556).

    It stops a second after each of their sources has sent `ended`.
    """
    from livetrack.message.writing import to_message

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    received, ended, warned = 0, 0, False
    running: set[str | None] = set()
    with (
        suppress(KeyboardInterrupt),
        livetrack.subscribe(*endpoints, latest=False, timeout=_SILENCE, key=key) as results,
    ):
        while received != count:
            try:
                result = next(results)
            except TimeoutError as silence:
                # Only silence shows that no source is left: one may end before another is heard.
                if not running and ended >= max(len(endpoints), 1):
                    break
                if not warned:
                    print(f"{silence}; waiting for `livetrack run`", file=sys.stderr)
                warned = True
            except livetrack.MessageError as error:
                print(f"skipped: {error}", file=sys.stderr)
            else:
                click.echo(json.dumps(to_message(result)) if as_json else _summary(result))
                received, ended, warned = received + 1, ended + (result.status == "ended"), False
                (running.discard if result.status == "ended" else running.add)(result.source)


def _summary(result: Result) -> str:
    name = json.dumps(result.source, ensure_ascii=False)  # control characters stay text
    if result.t is None:
        return f"{name} {result.status}" + (f": {result.cause!r}" if result.cause else "")
    faces = "  ".join(map(_face_summary, result.faces)) or "no face"
    events = "".join(f"  [{event.face}: {event.name!r}]" for event in result.events)
    return f"{name} frame {result.frame} t={result.t:.2f}  {faces}{events}"


def _face_summary(face: Face) -> str:
    x, y = face.landmarks.mean(axis=0)
    slow = " ".join(
        f"{region}={v:+.1f}" for region, values in face.slow.items() for v in values[:1]
    )
    return f"face {face.id} at ({x:.0f}, {y:.0f}) confidence={face.confidence:.2f} {slow}"
