"""Whether signals, blendshapes, gaze and switches say what the face is doing."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple
from itertools import islice

import numpy as np

import livetrack
from livetrack.behaviour.blendshapes import SIGNALS
from livetrack.shape.similarity import as_complex
from tools import data
from tools.benchmark import expression_table
from tools.benchmark.common import Row, tracked
from tools.benchmark.finding import bordered
from tools.peer.client import Peer

TURNING = slice(
    400, 720
)  # frames of head-turns.avi in which the head turns and the eyes hold still
BUILT_IN = ("blink", "wink_left", "wink_right", "eyes_closed", "nod", "shake")
_FOLLOWED_FOR = 20  # seconds from each later start


def signals_of(results: Iterable[livetrack.Result]) -> np.ndarray:
    """(frames, signals); NaN where there is no face, or its part is hidden."""
    rows = [
        list(r.faces[0].signals.values()) if r.faces else [None] * len(SIGNALS) for r in results
    ]
    return np.array(rows, float)


def table() -> Iterator[Row]:
    right, misses = dict[bool, list[bool]](), Counter[str]()
    for clip, frame, name, is_high in expression_table.rows():
        face = tracked(clip)[frame].faces[0]
        level = (face.signals | face.blendshapes)[name]
        agrees = level is not None and (level > 0.3 if is_high else level < 0.2)
        right.setdefault(is_high, []).append(agrees)
        misses[f"{name}, {'high' if is_high else 'low'}"] += not agrees
    every = right[True] + right[False]
    yield Row(
        f"expression table: right of {len(every)}, %", 100 * float(np.mean(every)), at_least=90
    )
    for is_high, name in ((True, "high"), (False, "low")):
        yield Row(
            f"of the {len(right[is_high])} {name} rows, %", 100 * float(np.mean(right[is_high]))
        )
    yield from (Row(f"wrong: {name}", count) for name, count in sorted(misses.items()) if count)


def within_of_later_starts(clip: str) -> np.ndarray:
    """(comparisons, signals): whether each is within 0.15 of that from the clip's first frame."""
    timed = list(islice(livetrack.frames(data.CLIPS / clip), 1500))
    first, rate = signals_of(tracked(clip)), round(1 / np.median(np.diff([t for _, t in timed])))
    gaps = [np.zeros((0, len(SIGNALS)))]
    for start in range(rate, len(timed) - rate, rate):
        tracker = livetrack.Tracker()
        later = signals_of(tracker.update(*f) for f in timed[start : start + _FOLLOWED_FOR * rate])
        gaps.append(np.abs(later - first[start : start + len(later)])[rate:])
    return ~(np.vstack(gaps) > 0.15)


def start_independence(clips: Sequence[str] = data.CHECKING) -> Iterator[Row]:
    for clip in clips:
        if len(within := within_of_later_starts(clip)):
            title = (
                f"signals within 0.15, {clip}, % (worst: {SIGNALS[within.mean(axis=0).argmin()]} "
            )
            yield Row(f"{title}{within.mean(axis=0).min():.0%})", 100 * within.mean(), at_least=95)


def cross_talk() -> Iterator[Row]:
    highest = np.nanmax(signals_of(tracked("head-turns.avi")[TURNING]), axis=0)
    for name, level in zip(SIGNALS, highest, strict=True):
        yield Row(f"highest {name} as the head turns 25 degrees each way", level, at_most=0.25)


def shut_eyes() -> Iterator[Row]:
    shut = []
    for path in data.pictures("shut-eyes"):
        faces = livetrack.detect(bordered(data.read(path)))
        levels = [
            face.blendshapes[f"eyeBlink{side}"] for face in faces[:1] for side in ("Left", "Right")
        ]
        shut.append(min((level for level in levels if level is not None), default=0) > 0.8)
    yield Row(f"shut eyes above 0.8, of {len(shut)}, %", 100 * float(np.mean(shut)), at_least=95)


def gaze() -> Iterator[Row]:
    frames = [frame for frame, _ in livetrack.frames(data.CLIPS / "eye-rolls.mp4")]
    with Peer(refine_landmarks=True) as peer:
        meshes = as_complex(np.array([found[0][:, :2] for found in peer.process(frames).meshes]))
    corners = meshes[:, [33, 133, 362, 263]]
    offsets = (meshes[:, [468, 473]].mean(axis=1) - corners.mean(axis=1)) / (
        corners[:, 3] - corners[:, 0]
    )
    ours = _angles(tracked("eye-rolls.mp4"), "gaze")
    seen = np.isfinite(ours[:, 0])
    for name, mine, theirs in zip(
        ("yaw", "pitch"), ours.T, (offsets.real, -offsets.imag), strict=True
    ):
        correlation = np.corrcoef(mine[seen], theirs[seen])[0, 1]
        yield Row(f"gaze {name}: correlation with the iris's offset", correlation, at_least=0.9)
    in_head = (ours - _angles(tracked("eye-rolls.mp4"), "pose"))[seen, 1]
    yield Row(
        "gaze pitch less the head's: the same", np.corrcoef(in_head, -offsets.imag[seen])[0, 1]
    )
    turning = tracked("head-turns.avi")[TURNING]
    eyes, head = (np.nanstd(_angles(turning, field), axis=0) for field in ("gaze", "pose"))
    for name, share in zip(("yaw", "pitch"), eyes / head, strict=True):
        yield Row(f"gaze {name} on the screen: its spread over the head's", share, at_most=1 / 3)


def _angles(results: Iterable[livetrack.Result], field: str) -> np.ndarray:
    records = (getattr(result.faces[0], field) for result in results)
    return np.array([astuple(record)[:2] if record else (np.nan, np.nan) for record in records])


def switches() -> Iterator[Row]:
    for name in ("brow_left", "brow_right", "browInnerUp", "wink_left", "wink_right"):
        changes = list(map(livetrack.Switch(name).update, tracked("talking.mp4")))
        yield Row(
            f"presses of a switch on {name} in talking.mp4", changes.count("press"), at_most=0
        )
    for path in sorted(data.CLIPS.iterdir()):
        winks = [e for r in tracked(path.name) for e in r.events if e.name.startswith("wink")]
        if winks:
            yield Row(
                f"winks in {path.name}, at {', '.join(f'{e.t:.1f}' for e in winks)} s", len(winks)
            )


def events_at(timed: Sequence[tuple[np.ndarray, float]], rate: float) -> list[livetrack.Event]:
    """As a camera of that rate would give them: each frame is the clip's nearest."""
    times, tracker = np.array([t for _, t in timed]), livetrack.Tracker()
    ticks = np.arange(times[0], times[-1], 1 / rate)
    frames = (timed[np.abs(times - tick).argmin()][0] for tick in ticks)
    return [event for result in map(tracker.update, frames, ticks) for event in result.events]


def frame_rates() -> Iterator[Row]:
    """An event is the same if one of its name comes within a quarter of a second."""
    for rate in (15, 25, 60):
        same = dict[bool, list[bool]]()
        for clip in data.CHECKING:
            timed = list(islice(livetrack.frames(data.CLIPS / clip), 1500))
            both = events_at(timed, 30), events_at(timed, rate)
            for events, others in (both, both[::-1]):
                for event in events:
                    found = any(o.name == event.name and abs(o.t - event.t) < 0.25 for o in others)
                    same.setdefault(event.name in BUILT_IN, []).append(found)
        for built_in, name in ((True, "blinks, nods and shakes"), (False, "phases")):
            share = 100 * float(np.mean(same[built_in]))
            yield Row(f"{name} that are the same at {rate} and 30 fps, %", share, at_least=100)
