"""Recordings: a message of JSON on each line, so that a cut one loses only its last."""

import codecs
import logging
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import orjson

from livetrack.errors import MessageError, SourceError
from livetrack.limits import MAX_MESSAGE
from livetrack.message.reading import checked, from_message
from livetrack.message.writing import Message
from livetrack.outputs.packet import Packet

log = logging.getLogger("livetrack")


def json_line(message: Message) -> bytes:
    return orjson.dumps(message, option=orjson.OPT_APPEND_NEWLINE)


class Recorder:
    """The file is made at the first frame, so a run that never starts replaces nothing."""

    def __init__(self, path: Path) -> None:
        self.name, self._path = f"the recording {path} has stopped", path
        self._file: BinaryIO | None = None
        self._broken = False

    def send(self, packet: Packet) -> None:
        if self._broken or (self._file is None and packet.message["frame"] is None):
            return
        self._broken = True  # after half a line, no later one could be read
        self._file = self._file or self._path.open("wb")
        self._file.write(json_line(packet.message))
        self._file.flush()
        self._broken = False

    def close(self) -> None:
        with suppress(OSError):  # it has been reported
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
    from_message(message)
    return message
