"""Tells a video that was cut off, which FFmpeg plays to its end without a word.

The frame count and the duration are often wrong in whole files, but the size in bytes is not.
"""

import struct
from pathlib import Path
from typing import BinaryIO

_ASF, _ASF_PROPERTIES = bytes.fromhex("3026b2758e66cf11"), bytes.fromhex("a1dcab8c47a9cf11")
_MATROSKA, _SEGMENT = bytes.fromhex("1a45dfa3"), bytes.fromhex("18538067")
_MAX_BOXES = 100_000


def is_cut_off(path: Path) -> bool:
    """False if its container does not say: only MP4, Matroska, AVI and ASF do."""
    with path.open("rb") as file:
        return _declared_size(file) > path.stat().st_size


def _declared_size(file: BinaryIO) -> int:
    head = file.read(4096).ljust(4200, b"\0")
    if head.startswith(b"RIFF"):
        return 8 + int.from_bytes(head[4:8], "little")
    if head.startswith(_ASF) and (at := head.find(_ASF_PROPERTIES)) > 0:
        return int.from_bytes(head[at + 40 : at + 48], "little")
    if head.startswith(_MATROSKA) and (at := head.find(_SEGMENT) + 4) > 3:
        length = 9 - head[at].bit_length()
        unknown = (1 << 7 * length) - 1  # what a live encoder writes
        size = int.from_bytes(head[at : at + length]) & unknown
        return 0 if size == unknown else at + length + size
    return _end_of_boxes(file) if head[4:8] == b"ftyp" else 0


def _end_of_boxes(file: BinaryIO) -> int:
    end = 0
    for _ in range(_MAX_BOXES):
        file.seek(end)
        size, kind, large = struct.unpack(">I4sQ", file.read(16).ljust(16, b"\0"))
        if size == 0 or not kind.isalpha():  # the end, or a phone's own trailer
            break
        end += min(large if size == 1 else size, 1 << 50)
    return end
