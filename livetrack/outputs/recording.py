"""Recordings: a message of JSON on each line, so that a cut one loses only its last."""

import codecs
import logging
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import orjson

from livetrack.archive import claimed
from livetrack.errors import MessageError, SourceError
from livetrack.limits import MAX_MESSAGE
from livetrack.message.reading import checked, from_message
from livetrack.message.writing import Message
from livetrack.outputs.packet import Packet
from livetrack.result import PHASES, Result

_LARGEST = 2**31

log = logging.getLogger("livetrack")


def json_line(message: Message) -> bytes:
    return orjson.dumps(message, option=orjson.OPT_APPEND_NEWLINE)


class Recorder:
    """The file is made at the first frame, so a run that never starts replaces nothing."""

    def __init__(self, path: Path) -> None:
        self.name, self._path = f"the recording {path} has stopped", path
        self._file: BinaryIO | None = None
        self._broken = False
        self._claim = ExitStack()
        if path.is_file() or not path.exists():  # and not a pipe
            self._claim.enter_context(claimed(path))

    def send(self, packet: Packet) -> None:
        if self._broken or (self._file is None and packet.message["frame"] is None):
            return
        self._broken = True  # after half a line, no later one could be read
        self._file = self._file or self._path.open("wb")
        self._file.write(json_line(packet.message))
        self._file.flush()
        self._broken = False

    def close(self) -> None:
        with self._claim, suppress(OSError):  # it has been reported
            if self._file:
                self._file.close()


def read_recording(path: Path) -> Iterator[Message]:
    count = 0
    try:
        with path.open("rb") as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_MESSAGE), b""), start=1):
                if not line.strip():
                    continue
                try:
                    message = _message(line)
                except MessageError as error:
                    if not count or line.endswith(b"\n") or file.read(1):
                        raise SourceError(f"{path}, line {number}: {error}") from None
                    log.warning("%s ended early, in line %d: the file is cut off", path, number)
                    break
                count += 1
                yield message
    except OSError as error:
        raise SourceError(f"cannot read {path}: {error.strerror}") from None
    if not count:
        raise SourceError(f"{path} is empty")


def _message(line: bytes) -> Message:
    if len(line) >= MAX_MESSAGE:
        raise MessageError(f"the line is longer than the limit of {MAX_MESSAGE} bytes")
    try:
        message = checked(orjson.loads(line.removeprefix(codecs.BOM_UTF8)))
    except orjson.JSONDecodeError:
        raise MessageError("not a livetrack recording (it is not JSON in UTF-8)") from None
    if not _sound(message, from_message(message)):
        raise MessageError("not a livetrack recording (a value is of the wrong kind or size)")
    return message


def _sound(message: Message, result: Result) -> bool:
    """The outputs take a message's values as they stand, and pack its numbers into 32 bits."""
    numbers = [*(message["size"] or ()), message["frame"] or 0]
    numbers += [event["face"] for event in message["events"]]
    levels: list[Any] = []
    try:
        for face, read in zip(message["faces"], result.faces, strict=True):
            numbers += face["id"], face["confidence"]
            numbers += chain(*face["slow"].values(), *face.get("irises", ()))
            numbers += chain(*((face.get(key) or {}).values() for key in ("pose", "gaze")))
            levels += chain(*(face.get(key, {}).values() for key in ("signals", "blendshapes")))
            if not (
                (read.pose is None or face["landmarks"][0] != face["landmarks"][-1])
                and np.abs(read.landmarks).max() < _LARGEST
                and np.abs(read.visible).max() < _LARGEST
                and (read.irises is None or read.irises.shape == (2, 2))
                and all(phase in PHASES for phase in face["phase"].values())
            ):
                return False
        levels = [level for level in levels if level is not None] or [0]
        return max(map(abs, numbers)) < _LARGEST and 0 <= min(levels) <= max(levels) <= 1
    except (AttributeError, TypeError):
        return False


def first_face(path: Path) -> Message | None:
    """Every face of a recording has the same keys, since one model gave them all."""
    return next((face for message in read_recording(path) for face in message["faces"]), None)
