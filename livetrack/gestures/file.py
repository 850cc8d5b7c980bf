"""The gesture file: one .npz of plain arrays, which docs/gestures.md describes."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from livetrack.archive import read_archive, write_archive
from livetrack.errors import GestureError
from livetrack.gestures.gesture import Example
from livetrack.gestures.names import check_storable

FORMAT_VERSION = 1
MAX_GESTURES = 32
MAX_SECONDS = 10.0


def read_examples(path: Path) -> dict[str, Example]:
    """A file's examples by name. Raises GestureError if it is damaged or too new."""
    return read_archive(path, "gesture file", FORMAT_VERSION, GestureError, _examples)


def examples_if_any(path: Path) -> dict[str, Example]:
    """As `read_examples`, but a file that is yet to be made has none."""
    return read_examples(path) if os.path.exists(path) else {}


def _examples(arrays: Mapping[str, np.ndarray]) -> dict[str, Example]:
    examples = {}
    if len(arrays["names"]) > MAX_GESTURES:
        raise ValueError("there are too many gestures")
    for number, name in enumerate(arrays["names"].tolist()):
        check_storable(name)
        t, shapes, textures = (arrays[f"{field}{number}"] for field in Example._fields)
        sound = len(t) == len(shapes) == len(textures) and (np.diff(t) > 1e-3).all()
        sound = sound and (shapes.std(axis=1) > 1).all()
        if not (
            sound and t[-1] - t[0] <= MAX_SECONDS and np.isfinite(shapes.sum() + textures.sum())
        ):
            raise ValueError(f"the frames of '{name}' are unsound")
        examples[name] = Example(t, shapes, textures)
    return examples


def check_count(count: int) -> None:
    """Raise GestureError if a file cannot hold that many."""
    if count > MAX_GESTURES:
        raise GestureError(f"a file holds at most {MAX_GESTURES} gestures")


def write_examples(path: Path, examples: dict[str, Example]) -> None:
    """Replace the file, whole or not at all."""
    check_count(len(examples))
    arrays: dict[str, Any] = {"version": FORMAT_VERSION, "names": list(examples)}
    for number, example in enumerate(examples.values()):
        arrays |= {f"{field}{number}": array for field, array in example._asdict().items()}
    write_archive(path, arrays)
