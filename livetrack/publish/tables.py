"""A track as a table: CSV under OpenFace's column names, or arrays in an .npz."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson

from livetrack.archive import replacing
from livetrack.publish.message import POSE_KEYS
from livetrack.publish.rotation import xyz_radians
from livetrack.result import Face, Result

FORMAT_VERSION = 1
_CHUNK = 256  # results that wait to become arrays, which take a quarter of the memory
_OPENFACE_POSE = ["pose_Tx", "pose_Ty", "pose_Tz", "pose_Rx", "pose_Ry", "pose_Rz"]


class Layout(NamedTuple):
    """What a tracker's faces hold, which a table must know even if none is ever seen."""

    faces: int
    points: int
    slots: dict[str, int]
    phased: tuple[str, ...]
    signals: tuple[str, ...]  # none for an object that is not a face, which has no pose either


@contextmanager
def csv_table(path: Path, layout: Layout) -> Iterator[Callable[[Result], object]]:
    """A row for each face; and as in OpenFace, one of zeros for a frame that has none."""
    theirs = ["frame", "face_id", "timestamp", "confidence", "success"]
    theirs += _OPENFACE_POSE * bool(layout.signals)
    theirs += [f"{axis}_{point}" for axis in "xy" for point in range(layout.points)]
    ours = [f"slow_{name}_{slot}" for name, count in layout.slots.items() for slot in range(count)]
    ours = [*layout.signals, *ours, *(f"phase_{name}" for name in layout.phased), "events"]

    def rows(result: Result) -> Iterator[bytes]:
        frame, t = (result.frame or 0) + 1, round(result.t or 0, 6)
        for face in result.faces:
            events = ";".join(_as_text(e.name) for e in result.events if e.face == face.id)
            words = [*face.phase.values(), events and '"' + events.replace('"', '""') + '"']
            start = [frame, face.id - 1, t, round(face.confidence, 4), 1]
            yield _cells(start + _numbers(face)) + f",{','.join(words)}\n".encode()
        if not result.faces:
            yield _cells([frame, 0, t, *[0] * (len(theirs) - 3), *[None] * len(ours)]) + b"\n"

    with replacing(path) as partial, partial.open("wb") as file:
        file.write(",".join(theirs + ours).encode() + b"\n")
        yield lambda result: file.writelines(rows(result))


def _numbers(face: Face) -> list[float]:
    pose = []
    if face.pose:
        angles = xyz_radians({key: getattr(face.pose, key) for key in POSE_KEYS})
        pose = [10 * face.pose.x, 10 * face.pose.y, 10 * face.pose.z, *angles]
    signals = np.array(list(face.signals.values()), float)
    parts = [pose, *face.landmarks.T, signals, *face.slow.values()]
    return np.concatenate(parts, dtype=float).round(4).tolist()


def _cells(numbers: list[Any]) -> bytes:
    """JSON's numbers are CSV's, and orjson writes them ten times as fast."""
    return orjson.dumps(numbers)[1:-1].replace(b"null", b"")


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

    def spread(
        values: list, shape: tuple = (), blank: Any = np.nan, kind: str = "f4"
    ) -> np.ndarray:
        array = np.full(present.shape + shape, blank, kind)
        array[present] = np.array(values, kind).reshape(-1, *shape)
        return array

    events = [(result.frame, event) for result in results for event in result.events]
    arrays = {
        "t": np.array([result.t for result in results]),
        "id": spread([face.id for face in faces], (), 0, "i4"),
        "confidence": spread([face.confidence for face in faces]),
        "landmarks": spread([face.landmarks for face in faces], (layout.points, 2)),
        "visible": spread([face.visible for face in faces], (layout.points,)),
        "event_frame": np.array([frame for frame, _ in events], "i4"),
        "event_face": np.array([event.face for _, event in events], "i4"),
        "event_name": np.array([event.name for _, event in events], str),
    }
    if layout.signals:
        arrays["pose"] = spread([[getattr(f.pose, key) for key in POSE_KEYS] for f in faces], (6,))
    for name in layout.signals:
        arrays[name] = spread([face.signals[name] for face in faces])
    for name, count in layout.slots.items():
        arrays[f"slow_{name}"] = spread([face.slow[name] for face in faces], (count,))
        arrays[f"slowness_{name}"] = spread([face.slowness[name] for face in faces], (count,))
    for name in layout.phased:
        arrays[f"phase_{name}"] = spread([face.phase[name] for face in faces], (), "", "U7")
    return arrays
