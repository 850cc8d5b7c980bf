"""A track as a table: CSV under OpenFace's column names, or arrays in an .npz."""

import dataclasses
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson

from livetrack.archive import replacing
from livetrack.message.fields import FaceField, fields_of
from livetrack.outputs.openface import POSE_TITLES, GazeAndPoints, pose_columns
from livetrack.result import Face, Result

FORMAT_VERSION = 1
_CHUNK = 256  # results that wait to become arrays, which take a quarter of the memory


class Layout(NamedTuple):
    """What a tracker's faces hold, which a table must know even if none is ever seen."""

    faces: int  # at most, in a frame
    example: Face
    fov: float = 60.0  # degrees across the frame's longer side


@contextmanager
def csv_table(path: Path, layout: Layout) -> Iterator[Callable[[Result], object]]:
    """A row for each face; and as in OpenFace, one of zeros for a frame that has none."""
    fields = sorted((f for f in fields_of(layout.example) if f.titles), key=lambda f: f.rank)
    # The words come between the first columns of numbers and those that were added later.
    words_at = next(number for number, field in enumerate(fields) if field.kind.blank == "")
    first, words, later = fields[:words_at], fields[words_at], fields[words_at + 1 :]
    start = ["frame", "face_id", "timestamp", "confidence", "success"]
    start += POSE_TITLES * bool(layout.example.pose)
    titles = [_titles(field, layout.example) for field in fields]
    titles[words_at].append("events")
    zeros, blanks = len(start) + len(titles[0]) - 3, sum(map(len, titles[1:]))
    last = GazeAndPoints(layout.example, layout.fov)
    no_face = [*[0] * zeros, *[None] * blanks, *[0] * len(last.titles)]

    def rows(result: Result) -> Iterator[bytes]:
        frame, t = (result.frame or 0) + 1, round(result.t or 0, 6)
        for face in result.faces:
            events = ";".join(_as_text(e.name) for e in result.events if e.face == face.id)
            text = [
                *getattr(face, words.name).values(),
                events and '"' + events.replace('"', '""') + '"',
            ]
            numbers = [frame, face.id - 1, t, round(face.confidence, 4), 1, *pose_columns(face)]
            cells = [_cells(numbers + _numbers(face, first)), ",".join(text).encode()]
            if later:
                cells.append(_cells(_numbers(face, later)))
            if last.titles and result.size:
                cells.append(_cells(last.columns(face, result.size)))
            yield b",".join(cells) + b"\n"
        if not result.faces:
            yield _cells([frame, 0, t, *no_face]) + b"\n"

    with replacing(path) as partial, partial.open("wb") as file:
        file.write(",".join(chain(start, *titles, last.titles)).encode() + b"\n")
        yield lambda result: file.writelines(rows(result))


def _titles(field: FaceField, example: Face) -> list[str]:
    """Points give every x, and then every y."""
    value = getattr(example, field.name)
    parts = value if isinstance(value, dict) else field.kind.parts(field.name, value)
    keys = (
        [key.name for key in dataclasses.fields(value)] if dataclasses.is_dataclass(value) else []
    )
    return [
        field.titles.format(name=name, row=row, axis=axis)
        for name, part in parts.items()
        for axis in ("xyz"[: np.shape(part)[1]] if np.ndim(part) == 2 else " ")
        for row in keys or range(len(np.atleast_1d(part)))
    ]


def _numbers(face: Face, fields: list[FaceField]) -> list[float]:
    numbers = []
    for field in fields:
        for part in field.kind.parts(field.name, getattr(face, field.name)).values():
            part = part.ravel("F").tolist() if isinstance(part, np.ndarray) else part
            numbers += part if isinstance(part, list) else [part]
    return np.array(numbers, float).round(4).tolist()


def _cells(numbers: list[Any] | np.ndarray) -> bytes:
    """JSON's numbers are CSV's, and orjson writes them ten times as fast."""
    return orjson.dumps(numbers, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].replace(b"null", b"")


def _as_text(name: str) -> str:
    """A spreadsheet would run a name that starts like a formula."""
    name = name.replace(";", ",")
    return f"'{name}" if name.lstrip()[:1] in tuple("=+-@") else name


@contextmanager
def npz_table(path: Path, layout: Layout) -> Iterator[Callable[[Result], object]]:
    results: list[Result] = []
    chunks = []

    def add(result: Result) -> None:
        results.append(result)
        if len(results) == _CHUNK:
            chunks.append(_arrays(results, layout))
            results.clear()

    with replacing(path) as partial, partial.open("wb") as file:
        yield add
        chunks.append(_arrays(results, layout))
        arrays: dict[str, Any] = {
            key: np.concatenate([c[key] for c in chunks]) for key in chunks[0]
        }
        np.savez(file, version=FORMAT_VERSION, **arrays)


def _arrays(results: list[Result], layout: Layout) -> dict[str, Any]:
    """Each face's are (frames, faces, ...), in order of id."""
    faces = [face for result in results for face in result.faces]
    present = np.arange(layout.faces) < np.array([len(r.faces) for r in results], int)[:, None]
    events = [(result.frame, event) for result in results for event in result.events]
    arrays = {
        "t": np.array([result.t for result in results]),
        "event_frame": np.array([frame for frame, _ in events], "i4"),
        "event_face": np.array([event.face for _, event in events], "i4"),
        "event_name": np.array([event.name for _, event in events], str),
    }
    for name, kind, *_ in fields_of(layout.example):
        rows = [kind.parts(name, getattr(face, name)) for face in faces]
        for key, example in kind.parts(name, getattr(layout.example, name)).items():
            arrays[key] = np.full(present.shape + np.shape(example), kind.blank, kind.dtype)
            values = np.array([row[key] for row in rows], kind.dtype)
            arrays[key][present] = values.reshape(-1, *np.shape(example))
    return arrays
