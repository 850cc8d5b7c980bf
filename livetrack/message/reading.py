"""Reads a message back, trusting nothing in it."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgpack

from livetrack.errors import MessageError
from livetrack.limits import MAX_FACES, MAX_MESSAGE
from livetrack.message.fields import DECLARED_FIELDS
from livetrack.message.writing import VERSION, Message
from livetrack.result import STATUSES, Event, Face, Result

_NUMBER, _NIL = (int, float), type(None)
_ENVELOPE = {
    "source": (str, _NIL),
    "run": (str, _NIL),
    "seq": (int, _NIL),
    "frame": (int, _NIL),
    "t": (*_NUMBER, _NIL),
    "captured": (*_NUMBER, _NIL),
    "faces": list,
    "events": list,
}
_EVENT = {"id": int, "t": _NUMBER, "face": int, "name": str}


def from_message(message: Any) -> Result:
    """Of a message that has been `checked`. Keys that this version does not know are ignored."""
    with _refusing():
        size = message["size"] and (int(message["size"][0]), int(message["size"][1]))
        return Result(
            tuple(map(_face_from_map, message["faces"])),
            message["frame"],
            message["t"],
            size or None,
            tuple(Event(e["id"], e["t"], e["face"], e["name"]) for e in message["events"]),
            message["status"],
            message["captured"],
            message["source"],
            message["run"],
            message["seq"],
            message.get("cause"),
        )


def unpack(payload: bytes | memoryview) -> Message:
    """A checked message from msgpack. Raises MessageError for anything else."""
    if len(payload) > MAX_MESSAGE:
        raise MessageError(f"the message has {len(payload)} bytes; the limit is {MAX_MESSAGE}")
    try:
        return checked(msgpack.unpackb(payload))
    except ValueError:
        raise MessageError("not a livetrack message (it is not msgpack)") from None


def checked(message: Any) -> Message:
    """Its envelope is sound. Its faces are checked by `from_message`."""
    with _refusing():
        _check_envelope(message)
    return message


def _check_envelope(message: Any) -> None:
    if message["v"] > VERSION:
        raise MessageError(
            f"the message has format version {message['v']}, and this livetrack reads up to "
            f"{VERSION}: upgrade livetrack"
        )
    _check_types(message, _ENVELOPE)
    for event in message["events"]:
        _check_types(event, _EVENT)
    if message["status"] not in STATUSES or len(message["faces"]) > MAX_FACES:
        raise ValueError(f"its status is unknown, or it has more than {MAX_FACES} faces")


def _check_types(values: Message, types: dict[str, Any]) -> None:
    for key, kind in types.items():
        if not isinstance(values[key], kind):
            raise TypeError(f"`{key}` is a {type(values[key]).__name__}")


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, struct.error) as e:
        raise MessageError(f"not a livetrack message ({type(e).__name__}: {e})") from None


def _face_from_map(face: Message) -> Face:
    given = (each for each in DECLARED_FIELDS if each.name in face or each.needs == "id")
    read = Face(**{each.name: each.kind.read(face[each.name]) for each in given})
    if read.landmarks.shape != (len(read.visible), 2):
        raise ValueError("a face needs an x, a y and a visibility for each landmark")
    return read
