"""The cost of a frame."""

import time
from collections.abc import Iterator
from itertools import islice
from typing import Any

import cv2
import numpy as np

import livetrack
from tools import data
from tools.benchmark.common import Row
from tools.peer.client import Peer

ROUNDS = 5

Timed = list[tuple[np.ndarray, float]]


def _clip(name: str, count: int = 900) -> Timed:
    return list(islice(livetrack.frames(data.CLIPS / name), count))


def _times(timed: Timed, max_faces: int = 1) -> list[np.ndarray]:
    """Ours, the refined mesh's and the plain one's: (rounds, frames + 1) ms, the last of CPU."""
    rounds: list[Any] = []
    with Peer() as peer:
        for _ in range(ROUNDS):
            tracker, wall = livetrack.Tracker(max_faces=max_faces), []
            cpu_start = time.process_time()
            for frame, t in timed:
                start = time.perf_counter()
                tracker.update(frame, t)
                wall.append(time.perf_counter() - start)
            times = [(wall, time.process_time() - cpu_start)]
            for refined in (True, False):
                peer.restart(max_num_faces=max_faces, refine_landmarks=refined)
                times.append(peer.process([frame for frame, _ in timed])[1:])
            rounds.append([[*w, cpu / len(w)] for w, cpu in times])
    return list(1000 * np.swapaxes(rounds, 0, 1))


def _rows(name: str, timed: Timed, max_faces: int = 1, hard: bool = False) -> Iterator[Row]:
    """A `hard` case, like any 99th percentile, may cost a third of the refined mesh's."""
    ours, refined, plain = (
        np.median(
            [times[:, :-1].mean(1), times[:, -1], np.percentile(times[:, :-1], 99, 1)], axis=1
        )
        for times in _times(timed, max_faces)
    )
    for n, measure in enumerate(("wall", "CPU", "99th percentile")):
        target = refined[n] / 3 if hard or n == 2 else min(refined[n] / 4, 0.4 * plain[n])
        title = f"frame cost, {name}: {measure}, ms (plain mesh {plain[n]:.3g})"
        yield Row(title, ours[n], refined[n], target)


def frame_cost() -> Iterator[Row]:
    yield from _rows("head-turns.avi", _clip("head-turns.avi"))


def other_frames() -> Iterator[Row]:
    yield from _rows("hd.mp4", _clip("hd.mp4"))
    yield from _rows("a small face, sign-thanks.mkv", _clip("sign-thanks.mkv"), hard=True)
    yield from _rows("a large face, grimaces.mp4", _clip("grimaces.mp4", 400))
    yield from _rows("320x240", [(cv2.resize(f, (320, 240)), t) for f, t in _clip("desk.mp4", 400)])
    yield from _rows("4K", [(cv2.resize(f, (3840, 2160)), t) for f, t in _clip("hd.mp4", 120)])
    yield from _rows("four-faces.avi", _clip("four-faces.avi"), max_faces=4, hard=True)
    yield from _rows("an empty room", _clip("no-face-bottles.mp4"), hard=True)
    # Frame 0 of each loop but the first is where the face comes back.
    frames = [frame for frame, _ in _clip("face-then-none.mov")]
    looped = [(frame, number / 26.4) for number, frame in enumerate(4 * frames)]
    ours, theirs, _ = (np.median(t[:, len(frames) : -1 : len(frames)]) for t in _times(looped))
    yield Row("the frame that finds a face again, ms", ours, theirs, at_most=theirs)
