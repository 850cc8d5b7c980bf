"""Wobble on the known paths."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import numpy as np

import livetrack
from livetrack.config import DEFAULTS, TrackerConfig
from tools import data
from tools.benchmark import paths
from tools.benchmark.common import Row, first_shapes, peer_shapes

PHOTOGRAPHS = (
    "smile.mp4",
    "mouth-open.mp4",
    "lips.mp4",
    "grimaces.mp4",
    "looking-around.mp4",
    "head-turns.avi",
)


def track_with(config: TrackerConfig, timed: Iterable[tuple[np.ndarray, float]]) -> np.ndarray:
    tracker = livetrack.Tracker(config=config)
    return first_shapes(tracker.update(frame, t) for frame, t in timed)


@cache
def _photograph(clip: str) -> tuple[np.ndarray, np.ndarray]:
    photograph = next(livetrack.frames(data.CLIPS / clip))[0]
    return photograph, peer_shapes([photograph])[0]


def filmed(clip: str, path: str) -> list[np.ndarray]:
    """The clip's first frame, moved along a known path."""
    return paths.film(*_photograph(clip), paths.motions(paths.PATHS[path]))


def wobbles(configs: Sequence[TrackerConfig], clips: Sequence[str], path: str) -> np.ndarray:
    """Each config's mean over the clips."""
    moves, figures = paths.motions(paths.PATHS[path]), []
    for clip in clips:
        timed = [(frame, number / paths.FPS) for number, frame in enumerate(filmed(clip, path))]
        figures.append([paths.wobble(track_with(config, timed), moves) for config in configs])
    return np.mean(figures, axis=0)


def wobble() -> Iterator[Row]:
    for name, path in paths.PATHS.items():
        theirs = [peer_shapes(filmed(clip, name)) for clip in PHOTOGRAPHS]
        peer = float(np.mean([paths.wobble(shapes, paths.motions(path)) for shapes in theirs]))
        yield Row(f"wobble, {name}", wobbles([DEFAULTS], PHOTOGRAPHS, name)[0], peer, peer / 2)
