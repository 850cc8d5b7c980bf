"""Track a million frames of mixed clips, and check that nothing grows, slows or drifts."""

import argparse
import time
from collections.abc import Iterator
from itertools import islice

import cv2
import msgpack
import numpy as np
import psutil

import livetrack
from livetrack.message.writing import Run
from livetrack.result import POSE_KEYS
from livetrack.shape import ibug
from livetrack.shape.similarity import as_complex
from tools import data
from tools.benchmark.common import Row, peer_shapes, print_rows

CLIPS = (
    "head-turns.avi",
    "no-face-bottles.mp4",
    "grimaces.mp4",
    "face-then-none.mov",
    "hand-over-face.mp4",
    "lighting.wmv",
    "desk.mp4",
    "sign-thanks.mkv",
    "looking-around.mp4",
)
SIZE, FRAMES_EACH = (640, 480), 250


def _fitted(frame: np.ndarray) -> np.ndarray:
    """All at one size, or the tracker would start afresh at each cut."""
    scale = min(SIZE[0] / frame.shape[1], SIZE[1] / frame.shape[0])
    small = cv2.resize(frame, None, None, scale, scale, cv2.INTER_AREA)
    return np.pad(small, ((0, SIZE[1] - small.shape[0]), (0, SIZE[0] - small.shape[1]), (0, 0)))


def _is_finite(face: livetrack.Face) -> bool:
    numbers = [getattr(face.pose, key) for key in POSE_KEYS]
    numbers += [*filter(None, face.signals.values()), face.confidence]
    arrays = [face.landmarks.ravel(), face.visible, *face.slow.values(), *face.slowness.values()]
    return bool(np.isfinite(np.concatenate([*arrays, numbers])).all())


def soak(total: int) -> Iterator[Row]:
    clips = [
        [_fitted(f) for f, _ in islice(livetrack.frames(data.CLIPS / c), FRAMES_EACH)]
        for c in CLIPS
    ]
    peers = [peer_shapes(clip) for clip in clips]
    process, rng = psutil.Process(), np.random.default_rng(0)
    frames_alone = sum(frame.nbytes for clip in clips for frame in clip)
    tracker, run, number, broken = livetrack.Tracker(), Run("soak"), 0, 0
    rounds: list[tuple] = []
    started = time.monotonic()
    while number < total:
        # One long-lived tracker, and a new one beside it: the machine's own speed wanders.
        fresh, seconds, agreed = livetrack.Tracker(), np.zeros(2), []
        for which in rng.permutation(len(clips)):
            for frame, peer in zip(clips[which], peers[which], strict=True):
                before = time.perf_counter()
                result = tracker.update(frame, number / 30)
                if len(rounds) % 10 == 0:
                    between = time.perf_counter()
                    fresh.update(frame, number / 30)
                    seconds += (between - before, time.perf_counter() - between)
                msgpack.packb(run.message(result))
                broken += not all(map(_is_finite, result.faces))
                if np.isfinite(peer[0]):
                    found = as_complex(result.faces[0].landmarks) if result.faces else np.inf
                    agreed.append(
                        np.abs(found - peer)[ibug.INNER].mean() < 0.1 * data.eye_distance(peer)
                    )
                number += 1
        megabytes = (process.memory_info().rss - frames_alone) / 1e6
        cost = seconds[0] / seconds[1] if seconds[1] else np.nan
        rounds.append((time.monotonic() - started, megabytes, cost, 100 * np.mean(agreed)))
    table = np.array(rounds)
    early, late = table[table[:, 0] <= max(60, table[0, 0])], table[-len(table) // 10 :]
    yield Row("frames", number)
    yield Row("memory in the first minute, less the clips, MB", early[:, 1].max())
    yield Row("its peak in the whole run, MB", table[:, 1].max(), at_most=1.05 * early[:, 1].max())
    slowdown = np.nanmean(late[:, 2]) / np.nanmean(early[:, 2])
    yield Row("frame cost in the last tenth, against the first minute", slowdown, at_most=1.05)
    yield Row("agreement in the first minute, %", early[:, 3].mean())
    yield Row(
        "agreement in the last tenth, %", late[:, 3].mean(), at_least=early[:, 3].mean() - 0.5
    )
    yield Row("frames with a NaN", broken, at_most=0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tools.soak", description=__doc__)
    parser.add_argument("--frames", type=int, default=1_000_000)
    raise SystemExit(print_rows(soak(parser.parse_args().frames)))
