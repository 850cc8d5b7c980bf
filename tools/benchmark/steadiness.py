"""Wobble on the known paths, and what each part of the tracker does for it."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

import livetrack
from livetrack.detector.reading import Reading
from livetrack.shape.similarity import Similarity
from livetrack.tracking.steadier import Alignment, Steadier
from tools import data
from tools.benchmark import expression, paths
from tools.benchmark.common import Row, first_shapes, peer_shapes, peer_tracked

PHOTOGRAPHS = (
    "smile.mp4",
    "mouth-open.mp4",
    "lips.mp4",
    "grimaces.mp4",
    "looking-around.mp4",
    "head-turns.avi",
)


class _DetectorAlone(Steadier):
    def anchor(self, alignment: Alignment, reading: Reading) -> np.ndarray:
        return reading.shape

    def learn(self, alignment: Alignment, shape: np.ndarray, pose: Similarity, t: float) -> None:
        """With no frame learned it is never calm, so the detector sees every frame."""


class _PreviousFrame(Steadier):
    window = 1


VARIANTS = {
    "detector alone": _DetectorAlone,
    "previous frame as template": _PreviousFrame,
    "ARCA": Steadier,
}


def track_with(steadier: type[Steadier], timed: list[tuple[np.ndarray, float]]) -> np.ndarray:
    tracker = livetrack.Tracker()
    tracker._steadier = steadier
    return first_shapes(tracker.update(frame, t) for frame, t in timed)


def wobble() -> Iterator[Row]:
    photographs = [next(livetrack.frames(data.CLIPS / clip))[0] for clip in PHOTOGRAPHS]
    for name, path in paths.PATHS.items():
        moves, figures = paths.motions(path), defaultdict(list)
        for photograph in photographs:
            frames = paths.film(photograph, peer_shapes([photograph])[0], moves)
            timed = [(frame, number / paths.FPS) for number, frame in enumerate(frames)]
            figures["peer"].append(paths.wobble(peer_shapes(frames), moves))
            for variant, steadier in VARIANTS.items():
                figures[variant].append(paths.wobble(track_with(steadier, timed), moves))
        peer = float(np.mean(figures["peer"]))
        for variant in VARIANTS:
            target = peer / 2 if variant == "ARCA" else None
            yield Row(f"wobble, {name}: {variant}", float(np.mean(figures[variant])), peer, target)
    timed = list(livetrack.frames(data.CLIPS / "mouth-open.mp4"))
    theirs = expression.lip_gap(peer_tracked("mouth-open.mp4"))
    for variant, steadier in VARIANTS.items():
        lag = expression.kept(expression.lip_gap(track_with(steadier, timed)), theirs).lag
        yield Row(f"lag at the mouth, frames: {variant}", lag)
