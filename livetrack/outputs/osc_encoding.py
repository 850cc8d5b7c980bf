"""Open Sound Control's bytes."""

import struct
from collections.abc import Sequence
from functools import lru_cache

BUNDLE = b"#bundle\0" + struct.pack(">Q", 1)  # to be acted on at once
_TAGS = {float: "f", str: "s"}


def element(address: str, values: list) -> bytes:
    """A message as it stands in a bundle, after its length."""
    tags = "".join([_TAGS.get(type(value), "i") for value in values])
    if "s" in tags:
        arguments = b"".join(map(_argument, tags, values))
    else:
        arguments = struct.pack(f">{tags}", *values)
    message = _heading(address, tags) + arguments
    return struct.pack(">i", len(message)) + message


class Template:
    """Messages in which only the last arguments change, encoded in one call.

    Each is given as its address, its fixed arguments, and the number of floats that follow them.
    """

    def __init__(self, messages: Sequence[tuple[str, list, int]]) -> None:
        self._parts: list = []
        for address, fixed, count in messages:
            start = element(address, [*fixed, *[0.0] * count])[: -4 * count]
            self._parts += [start, 0.0] + [b"", 0.0] * (count - 1)
        self._format = struct.Struct(">" + "".join(f"{len(p)}sf" for p in self._parts[::2]))

    def filled(self, floats: Sequence[float]) -> bytes:
        self._parts[1::2] = floats
        return self._format.pack(*self._parts)


@lru_cache(maxsize=256)
def _heading(address: str, tags: str) -> bytes:
    return _text(address) + _text(f",{tags}")


def _argument(tag: str, value: float | str) -> bytes:
    if isinstance(value, str):
        return _text(value)
    return struct.pack(f">{tag}", value % 2**31 if tag == "i" else value)


def _text(text: str) -> bytes:
    encoded = text.encode()
    return encoded + b"\0" * (4 - len(encoded) % 4)
