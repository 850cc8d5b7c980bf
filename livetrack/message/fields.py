"""The kinds of value that a face's fields hold: how each is sent, read back and put in a table."""

import dataclasses
import itertools
import struct
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from livetrack.result import Face, Gaze, Pose

_DIGITS = 1e4


class Kind(NamedTuple):
    """`write` gives plain values for the message, and `read` takes them back, trusting nothing.

    `parts` takes the field's name and value, and gives the arrays that a table keeps, by name.
    """

    write: Callable[[Any], Any]
    read: Callable[[Any], Any]
    parts: Callable[[str, Any], dict[str, Any]] = lambda name, value: {name: value}
    dtype: str = "f4"
    blank: Any = np.nan  # what a table holds where there is no face


def _rounded(array: np.ndarray) -> list:
    """Or JSON would spell out seventeen digits of each float32."""
    return (np.rint(np.multiply(array, _DIGITS, dtype=float)) / _DIGITS).tolist()


def _floats(numbers: list) -> np.ndarray:
    """NumPy would take text for numbers, and four times as long."""
    return np.frombuffer(bytearray(struct.pack(f"{len(numbers)}f", *numbers)), np.float32)


def _read_points(rows: list) -> np.ndarray:
    (width,) = set(map(len, rows))
    return _floats(list(itertools.chain(*rows))).reshape(-1, width)


def _write_vectors(vectors: dict[str, np.ndarray]) -> dict[str, list]:
    numbers = iter(_rounded(np.concatenate([[], *vectors.values()])))
    return {name: list(itertools.islice(numbers, len(row))) for name, row in vectors.items()}


def _levels(convert: Callable[[Any], float]) -> Callable[[dict], dict]:
    return lambda levels: {name: v if v is None else convert(v) for name, v in levels.items()}


def _record(kind: Any) -> Kind:
    """A dataclass of numbers, or None."""
    keys = [field.name for field in dataclasses.fields(kind)]

    def numbers(record: Any) -> Iterable[float]:
        return (getattr(record, key, np.nan) for key in keys)

    return Kind(
        lambda record: record and dict(zip(keys, map(_thousandths, numbers(record)), strict=True)),
        lambda plain: None if plain is None else kind(*[float(plain[key]) for key in keys]),
        lambda name, record: {name: list(numbers(record))},
    )


def _thousandths(value: float) -> float:
    return round(value * 1000) / 1000


def _prefixed(name: str, values: dict[str, Any]) -> dict[str, Any]:
    return {f"{name}_{key}": value for key, value in values.items()}


KINDS = {
    "count": Kind(int, int, dtype="i4", blank=0),
    "number": Kind(lambda value: round(value, 4), float),
    "vector": Kind(_rounded, _floats),
    "points": Kind(_rounded, _read_points),
    "vectors": Kind(
        _write_vectors, lambda rows: {n: _floats(r) for n, r in rows.items()}, _prefixed
    ),
    "words": Kind(dict, dict, _prefixed, "U7", ""),
    "levels": Kind(_levels(_thousandths), _levels(float), lambda _, levels: levels),
    "pose": _record(Pose),
    "gaze": _record(Gaze),
}


class FaceField(NamedTuple):
    """One field of `Face`, as it is declared there."""

    name: str
    kind: Kind
    titles: str
    rank: int
    needs: str


DECLARED_FIELDS = [
    FaceField(field.name, **field.metadata)._replace(kind=KINDS[field.metadata["kind"]])
    for field in dataclasses.fields(Face)
]
# The box follows from the landmarks, so it is sent and stored, but need not be read back.
FACE_FIELDS = [*DECLARED_FIELDS, FaceField("box", KINDS["vector"], "", 9, "id")]


def fields_of(face: Face) -> list[FaceField]:
    """Those that this face has, as all others of its tracker do."""
    return [each for each in FACE_FIELDS if getattr(face, each.needs) is not None]
