"""YOLO pose: a text file for each picture, with a row for each object, and a data.yaml."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from livetrack.annotations.record import Annotation, Place, Point, annotation, flagged, position
from livetrack.annotations.text import read_text

SETTINGS_SUFFIXES = (".yaml", ".yml")
_BOX = 5  # the class, then the box's middle, width and height
_CLASS = re.compile(r"\d{1,9}(\.0*)?")
_LEVELS = 3  # of folders above a label file, in which its settings may be


class _Settings(NamedTuple):
    points: int
    numbers: int  # for each point: x, y and perhaps its visibility
    kinds: dict[int, str]
    names: dict[int, list[str]]  # of each kind's points


def read_yolo(path: Path, text: str) -> Iterator[Annotation]:
    """Text of another kind gives nothing, and nor do YOLO's plain boxes."""
    lines = enumerate(text.splitlines(), start=1)
    rows = [(Place(path, number), line.split()) for number, line in lines if line.strip()]
    rows = [(place, cells) for place, cells in rows if len(cells) != _BOX]
    if not rows or not _CLASS.fullmatch(rows[0][1][0]):
        return
    settings = _settings_for(path) or _guessed(*rows[0])
    if settings is None:
        return
    count, step, kinds, names = settings
    for place, cells in rows:
        if len(cells) != _BOX + count * step or not _CLASS.fullmatch(cells[0]):
            raise place.fault(
                f"expected a class, a box and {count} points of {step} numbers, which is "
                f"{_BOX + count * step} numbers, and there are {len(cells)}"
            )
        kind, given = (
            int(float(cells[0])),
            (cells[n : n + step] for n in range(_BOX, len(cells), step)),
        )
        points = [flagged(place, *p) if step == 3 else Point(position(place, *p)) for p in given]
        found = annotation(place, _picture(path), points, names.get(kind, ()))
        yield found.in_shares()._replace(listed=True, kind=kinds.get(kind, f"class{kind}"))


def _picture(path: Path) -> str:
    """YOLO keeps it at the same place under `images` as its labels have under `labels`."""
    parts = list(path.absolute().parts)
    if "labels" not in parts:
        return path.name
    parts[len(parts) - 1 - parts[::-1].index("labels")] = "images"
    return str(Path(*parts)) if Path(*parts).parent.is_dir() else path.name


def _settings_for(path: Path) -> _Settings | None:
    for folder in path.absolute().parents[:_LEVELS]:
        for file in _settings_files(folder, folder.stat().st_mtime_ns):
            if settings := _read_settings(file, file.stat().st_mtime_ns):
                return settings
    return None


@lru_cache(maxsize=16)
def _settings_files(folder: Path, _modified: int) -> list[Path]:
    files = (file for file in folder.glob("[!.]*") if file.suffix.lower() in SETTINGS_SUFFIXES)
    return sorted(filter(Path.is_file, files))


@lru_cache(maxsize=16)
def _read_settings(path: Path, _modified: int) -> _Settings | None:
    if "kpt_shape" not in (text := read_text(path)):
        return None
    try:
        data = yaml.load(
            text, yaml.BaseLoader
        )  # every value stays text: a point may be called `no`
        count, step = map(int, data["kpt_shape"])
        kinds = {kind: str(name) for kind, name in _numbered(data.get("names")).items()}
        listed = data.get("kpt_names") or {}
        if isinstance(listed, list) and isinstance(listed[0], str):
            listed = [listed] * max(len(kinds), 1)
        names = {kind: list(map(str, own)) for kind, own in _numbered(listed).items()}
    except (yaml.YAMLError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
        raise Place(path, 1).fault("this is not the YAML of a YOLO pose data set") from None
    if step not in (2, 3) or any(len(own) != count for own in names.values()):
        raise Place(path, 1).fault("`kpt_shape` must be the number of `kpt_names`, and then 2 or 3")
    return _Settings(count, step, kinds, names)


def _numbered(values: Any) -> dict[int, Any]:
    pairs = values.items() if isinstance(values, dict) else enumerate(values or [])
    return {int(number): value for number, value in pairs}


def _guessed(place: Place, cells: list[str]) -> _Settings | None:
    """With no settings, only the visibility tells a pose from an outline."""
    flags = cells[_BOX + 2 :: 3]
    if len(cells) == _BOX + 3 * len(flags) and all(re.fullmatch(r"[012](\.0*)?", f) for f in flags):
        return _Settings(len(flags), 3, {}, {})
    if "labels" in place.file.parts:
        raise place.fault("this may be a pose or an outline: give `kpt_shape` in a data.yaml")
    return None
