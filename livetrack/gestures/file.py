"""The gesture file: one .npz of plain arrays, which docs/gestures.md describes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from livetrack.archive import read_archive, write_archive
from livetrack.behaviour.face_regions import PHASED
from livetrack.errors import GestureError
from livetrack.gestures.gesture import Example
from livetrack.result import PHASES

FORMAT_VERSION = 1
MAX_GESTURES = 32
MAX_SECONDS = 10.0
_MAX_NAME = 64


def check_name(name: str) -> None:
    """Raise GestureError unless it may name a gesture."""
    if not (0 < len(name) <= _MAX_NAME and name.isprintable()):
        raise GestureError(f"a gesture's name must be 1 to {_MAX_NAME} printable characters")
    if name in {f"{region}_{phase}" for region in PHASED for phase in PHASES}:
        raise GestureError(f"'{name}' is the name of a built-in event; choose another")


def read_examples(path: Path) -> dict[str, Example]:
    """A file's examples by name. Raises GestureError if it is damaged or too new."""
    return read_archive(path, "gesture file", FORMAT_VERSION, GestureError, _examples)


def _examples(arrays: Mapping[str, np.ndarray]) -> dict[str, Example]:
    examples = {}
    if len(arrays["names"]) > MAX_GESTURES:
        raise ValueError("there are too many gestures")
    for number, name in enumerate(arrays["names"].tolist()):
        check_name(name)
        t, shapes, textures = (arrays[f"{field}{number}"] for field in Example._fields)
        sound = len(t) == len(shapes) == len(textures) and (np.diff(t) > 1e-3).all()
        sound = sound and (shapes.std(axis=1) > 1).all()
        if not (
            sound and t[-1] - t[0] <= MAX_SECONDS and np.isfinite(shapes.sum() + textures.sum())
        ):
            raise ValueError(f"the frames of '{name}' are unsound")
        examples[name] = Example(t, shapes, textures)
    return examples


def write_examples(path: Path, examples: dict[str, Example]) -> None:
    """Replace the file, whole or not at all."""
    if len(examples) > MAX_GESTURES:
        raise GestureError(f"a file holds at most {MAX_GESTURES} gestures")
    arrays: dict[str, Any] = {"version": FORMAT_VERSION, "names": list(examples)}
    for number, example in enumerate(examples.values()):
        arrays |= {f"{field}{number}": array for field, array in example._asdict().items()}
    write_archive(path, arrays)
