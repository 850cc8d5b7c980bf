"""The files that `analyze` and `sync` write. docs/analysis.md describes them."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from livetrack.analysis.charts import Line, stacked
from livetrack.analysis.clip import Clip
from livetrack.analysis.components import Components
from livetrack.analysis.report import over_all_frames, phases_over_all_frames
from livetrack.analysis.sync import Sync
from livetrack.archive import replacing, write_archive
from livetrack.outputs.video import video_writer
from livetrack.shape.similarity import as_points

FORMAT_VERSION = 1
_PANEL_HEIGHT = 480


def write_text(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8")


def _write_table(path: Path, columns: dict[str, Sequence[Any]]) -> None:
    with replacing(path) as partial, partial.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])


def _cells(values: np.ndarray) -> list[str]:
    return ["" if np.isnan(value) else f"{value:.4f}" for value in values.tolist()]


def write_features(path: Path, clip: Clip, regions: dict[str, Components]) -> None:
    frames = np.arange(len(clip.t))
    columns = {
        "frame": frames.tolist(),
        "t": _cells(clip.t),
        "found": np.isin(frames, clip.seen).astype(int).tolist(),
    }
    for name, components in regions.items():
        values = over_all_frames(clip, components.values.T).T
        columns |= {f"{name}_{k}": _cells(row) for k, row in enumerate(values)}
        columns[f"{name}_phase"] = phases_over_all_frames(clip, components, "").tolist()
    _write_table(path, columns)


def write_arrays(path: Path, clip: Clip, regions: dict[str, Components]) -> None:
    arrays: dict[str, Any] = {
        "version": FORMAT_VERSION,
        "t": clip.t,
        "landmarks": over_all_frames(clip, as_points(clip.fit.shapes)),
        "U": clip.fit.arca.U,
        "V": over_all_frames(clip, clip.fit.arca.V.T).T,
        "mask": clip.mask,
        "costs": clip.fit.costs,
    }
    for name, components in regions.items():
        arrays[name] = over_all_frames(clip, components.values.T)
        arrays[f"{name}_slowness"] = components.slowness
        arrays[f"{name}_phase"] = phases_over_all_frames(clip, components, "")
    write_archive(path, arrays)


def write_path(path: Path, first: Clip, second: Clip, sync: Sync) -> None:
    a, b = sync.path.T
    _write_table(
        path,
        {
            "frame_a": a.tolist(),
            "t_a": _cells(first.t[a]),
            "frame_b": b.tolist(),
            "t_b": _cells(second.t[b]),
        },
    )


def sync_plot(first: Clip, second: Clip, sync: Sync) -> str:
    """The path, and both clips' strongest feature before and after warping."""
    a, b = (
        over_all_frames(clip, f[:, :1].sum(axis=1))
        for clip, f in zip((first, second), sync.features, strict=True)
    )
    partners = np.rint(sync.partners(len(first.t))).astype(int)
    matched = np.where(np.isnan(a + b[partners]), np.nan, second.t[partners])
    line_a = Line(first.name, first.t, a)
    return stacked(
        [
            ([Line("", first.t, matched)], f"seconds in {first.name}", f"seconds in {second.name}"),
            ([line_a, Line(second.name, second.t, b)], "seconds, as filmed", "feature"),
            ([line_a, Line(second.name, first.t, b[partners])], "seconds, aligned", "feature"),
        ]
    )


def write_side_by_side(
    path: Path,
    first: Iterable[tuple[np.ndarray, float]],
    second: Iterator[np.ndarray],
    partners: np.ndarray,
    fps: float,
) -> None:
    """The first clip as it is, and beside it the second, warped to match."""
    position = -1
    with video_writer(path, fps) as write:
        for (left, t), partner in zip(first, np.rint(partners).tolist(), strict=False):
            while position < partner:
                right, position = next(second), position + 1
            write(np.hstack([_panel(left), _panel(right)]), t)


def _panel(image: np.ndarray) -> np.ndarray:
    return cv2.resize(
        image, (2 * max(round(_PANEL_HEIGHT / 2 * image.shape[1] / len(image)), 1), _PANEL_HEIGHT)
    )
