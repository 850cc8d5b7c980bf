"""Gestures taught from one example: found in real repeats and in time-warped copies."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

import livetrack
from livetrack.detector.model import load_model
from livetrack.gestures.file import read_examples, write_examples
from livetrack.gestures.lesson import Take
from livetrack.gestures.ordinary import set_off_by
from livetrack.gestures.teaching import gesture_of
from tools import data
from tools.benchmark.common import Row, retimed, tracked

Span = tuple[int, int]


class Performance(NamedTuple):
    clip: str
    taught: Span
    repeats: tuple[Span, ...] = ()


# Frame numbers, model-labelled: read from plots of MediaPipe's landmarks.
PERFORMANCES = {
    "raised brows": Performance(
        "desk.mp4", (54, 92), ((94, 132), (138, 178), (212, 252), (1255, 1285))
    ),
    "wide mouth": Performance("desk.mp4", (274, 314), ((328, 378),)),
    "brief open mouth": Performance("desk.mp4", (405, 430), ((378, 402), (432, 456), (458, 480))),
    "look to both sides": Performance("desk.mp4", (482, 548), ((945, 1010),)),
    "long blink": Performance("lips.mp4", (6, 22), ((32, 50),)),
    "pop": Performance("lips.mp4", (65, 75), ((83, 93),)),
    "head shake": Performance(
        "lips.mp4", (203, 236), ((236, 272), (272, 294), (294, 323), (323, 352))
    ),
    "nod": Performance("lips.mp4", (377, 404), ((418, 445), (556, 580))),
    "one-sided squint": Performance("looking-around.mp4", (2, 25)),
    "smile": Performance("smile.mp4", (10, 77)),
    "O": Performance("mouth-open.mp4", (55, 104)),
}
LATE = 8  # frames after a span in which its event may still come


def _timed(clip: str, start: int = 0, stop: int | None = None) -> list[tuple[np.ndarray, float]]:
    return list(islice(livetrack.frames(data.CLIPS / clip), start, stop))


def _teach() -> Path:
    examples = {}
    for name, (clip, (start, end), _) in PERFORMANCES.items():
        take = Take(load_model(None))
        for (image, _), result in zip(
            _timed(clip, start, end + 1), tracked(clip)[start:], strict=False
        ):
            take.add(image, result)
        examples[name] = take.example()
    write_examples(data.BUILD / "gestures.npz", examples)
    return data.BUILD / "gestures.npz"


def _events(file: Path, timed: Iterable[tuple[np.ndarray, float]]) -> list[tuple[str, int]]:
    tracker = livetrack.Tracker(gestures=file)
    return [
        (e.name, number)
        for number, frame in enumerate(timed)
        for e in tracker.update(*frame).events
    ]


def gestures() -> Iterator[Row]:
    file = _teach()
    clips = {performance.clip for performance in PERFORMANCES.values()} | {"talking.mp4"}
    events = {clip: _events(file, livetrack.frames(data.CLIPS / clip)) for clip in clips}
    real, warped = [], []
    for name, (clip, (start, end), repeats) in PERFORMANCES.items():
        found = [
            any(n == name and a < at <= b + LATE for n, at in events[clip]) for a, b in repeats
        ]
        real += found
        if repeats:
            yield Row(f"gesture '{name}': found, of {len(repeats)} real repeats", sum(found))
        # A new tracker sees each copy, so its window has learned another basis.
        timed = _timed(clip, max(start - 20, 0), end + LATE)
        steps, period = np.arange(2 * len(timed)), timed[1][1] - timed[0][1]
        for positions in (steps / 2, steps * 2.0, steps + 4 * np.sin(steps / 8)):
            copy = retimed([image for image, _ in timed], positions[positions <= len(timed) - 1])
            warped.append(
                name in dict(_events(file, ((f, n * period) for n, f in enumerate(copy))))
            )
        false = sum(n == name for n, _ in events["talking.mp4"])
        model, example = load_model(None), read_examples(file)[name]
        cause = set_off_by(model, gesture_of(model, name, example), example)
        refused = f" (`teach` refuses it as {cause})" if cause else ""
        yield Row(
            f"gesture '{name}': events in talking.mp4{refused}", false, at_most=None if cause else 1
        )
    yield Row(
        f"gestures found, of {len(real)} real repeats, %", 100 * float(np.mean(real)), at_least=90
    )
    yield Row(
        f"gestures found, of {len(warped)} time-warped copies, %",
        100 * float(np.mean(warped)),
        at_least=90,
    )
