"""Figures from the real clips."""

from collections.abc import Iterator

import numpy as np

import livetrack
from tools import data
from tools.benchmark.common import (
    Row,
    disagreement,
    first_shapes,
    peer_shapes,
    peer_tracked,
    tracked,
)
from tools.benchmark.expression import kept, lid_gap, lip_gap

PLAIN = ("smile", "mouth-open", "lips", "desk", "talking", "hd", "head-turns")


def expression_kept() -> Iterator[Row]:
    for clip, part, gap, correlation in (
        ("mouth-open.mp4", "mouth", lip_gap, 0.95),
        ("grimaces.mp4", "mouth", lip_gap, 0.95),
        ("lips.mp4", "eyelids", lid_gap, 0.85),
    ):
        figures = kept(gap(first_shapes(tracked(clip))), gap(peer_tracked(clip)))
        yield Row(f"{part} kept, {clip}: slope", figures.slope, at_least=0.85)
        yield Row(f"{part} kept, {clip}: correlation", figures.correlation, at_least=correlation)
        yield Row(f"{part} kept, {clip}: lag, frames", figures.lag, at_most=0.15)
    # MediaPipe's slower, refined mesh follows extreme mouths better, so it judges both.
    grimaces = (frame for frame, _ in livetrack.frames(data.CLIPS / "grimaces.mp4"))
    refined = lip_gap(peer_shapes(grimaces, refined=True))
    both = first_shapes(tracked("grimaces.mp4")), peer_tracked("grimaces.mp4")
    ours, theirs = (kept(lip_gap(shapes), refined).correlation for shapes in both)
    yield Row("mouth kept, grimaces.mp4: correlation with the refined mesh", ours, theirs)


def agreement() -> Iterator[Row]:
    shares = []
    for path in sorted(data.CLIPS.iterdir()):
        if not path.name.startswith(("no-face", "four-faces")):
            has_face = np.isfinite(peer_tracked(path.name)[:, 0])
            shares.append(100 * float(np.mean(disagreement(path.name)[has_face] < 10)))
            yield Row(
                f"agreement, {path.name}, %", shares[-1], at_least=95 if path.stem in PLAIN else 90
            )
    yield Row("agreement, mean of those, %", float(np.mean(shares)), at_least=97)


def loss_and_return() -> Iterator[Row]:
    frames = [frame for frame, _ in livetrack.frames(data.CLIPS / "face-then-none.mov")]
    tracker, loops, leaves_at = livetrack.Tracker(), 5, 72
    found = [bool(tracker.update(frame, n / 26.4).faces) for n, frame in enumerate(frames * loops)]
    by_loop = np.reshape(found, (loops, -1))
    lingering = np.flatnonzero(by_loop[:, leaves_at:].any(axis=0)).max(initial=-1) + 1
    absent = np.flatnonzero(~by_loop[:, :leaves_at].all(axis=0)).max(initial=-1) + 1
    yield Row("face-then-none, looped: frames until it is gone", lingering, at_most=2)
    yield Row("face-then-none, looped: frames until it is back", absent, at_most=5)
    for clip in ("no-face-bottles.mp4", "no-face-title.mp4"):
        ours = sum(bool(result.faces) for result in tracked(clip))
        yield Row(
            f"frames with a false face, {clip}",
            ours,
            np.isfinite(peer_tracked(clip)[:, 0]).sum(),
            0,
        )
