"""Whole clips: the joint fit, the paper's baselines, and alignment in time."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

import livetrack
from livetrack.analysis.clip import Clip, read_clip
from livetrack.analysis.components import METHODS, components_of
from livetrack.analysis.sync import Sync, synchronise
from livetrack.analysis.warping import warp
from livetrack.capture.demo import Puppet
from livetrack.shape import ibug
from livetrack.shape.similarity import as_complex
from tools import data
from tools.benchmark.common import Row, first_shapes, peer_tracked, retimed, tracked
from tools.benchmark.ctw import canonical_time_warping
from tools.benchmark.expression import lid_gap, lip_gap

JITTER = 0.04  # of a box's side


def _frames(clip: str, start: int = 0, stop: int | None = None) -> list[np.ndarray]:
    return [frame for frame, _ in islice(livetrack.frames(data.CLIPS / clip), start, stop)]


def _clip(frames: Iterable[np.ndarray], iterations: int = 5) -> Clip:
    timed = ((frame, number / 30) for number, frame in enumerate(frames))
    return read_clip("the clip", timed, iterations=iterations)


def jittered_boxes(shapes: np.ndarray) -> np.ndarray:
    corners = np.stack(
        [f(part, axis=1) for f in (np.min, np.max) for part in (shapes.real, shapes.imag)], 1
    )
    x, y, size = np.random.default_rng(0).normal(0, JITTER, (3, len(shapes))) * np.ptp(
        shapes.real, axis=1
    )
    return corners + np.column_stack([x - size / 2, y - size / 2, x + size / 2, y + size / 2])


def misalignment(found: np.ndarray, truth: np.ndarray) -> float:
    """The mean error that varies from frame to frame. No box can say where a landmark belongs."""
    errors = (100 * (found - truth) / data.eye_distance(truth)[:, None])[:, ibug.INNER]
    return float(np.abs(errors - errors.mean(axis=0)).mean())


def joint_fit() -> Iterator[Row]:
    for clip in ("smile.mp4", "mouth-open.mp4", "lips.mp4", "hd.mp4"):
        frames, truth = _frames(clip), first_shapes(tracked(clip))
        start, fit = (
            livetrack.fit_sequence(frames, jittered_boxes(truth), iterations=n) for n in (0, 5)
        )
        yield Row(
            f"joint fit, {clip}: iterations that cut the cost",
            int(np.sum(np.diff(fit.costs) < 0)),
            at_least=5,
        )
        yield Row(
            f"joint fit, {clip}: final cost, % of the first", 100 * fit.costs[-1] / fit.costs[0]
        )
        for when, landmarks in (("boxes", start.landmarks), ("fitted", fit.landmarks)):
            yield Row(
                f"joint fit, {clip}: misalignment, {when}",
                misalignment(as_complex(landmarks), truth),
            )


def _unit(curve: np.ndarray) -> np.ndarray:
    return ((curve - curve.min()) / np.ptp(curve))[:, None]


def _phase_curve(signal: np.ndarray) -> np.ndarray:
    """0 in neutral and 1 at the apex, from a peer's measure of the expression."""
    return np.clip((_unit(signal)[:, 0] - 0.2) / 0.6, 0, 1)


def _sequences() -> Iterator[tuple[str, str, Iterable[np.ndarray], np.ndarray]]:
    """Each has a kind, a region, frames, and the true phase curve."""
    for clip, start, stop, region, measure in (
        ("smile.mp4", 0, 78, "mouth", lip_gap),
        ("mouth-open.mp4", 45, 110, "mouth", lip_gap),
        ("mouth-open.mp4", 100, 165, "mouth", lip_gap),
        ("desk.mp4", 262, 325, "mouth", lip_gap),
        ("desk.mp4", 30, 95, "brows", lambda s: np.abs(s[:, 19] - s[:, 36]) / data.eye_distance(s)),
        ("lips.mp4", 22, 62, "eyes", lambda s: -lid_gap(s)),
    ):
        yield (
            "real",
            region,
            _frames(clip, start, stop),
            _phase_curve(measure(peer_tracked(clip)[start:stop])),
        )
    puppet, rng = Puppet(), np.random.default_rng(0)
    for action, region in (
        ("smile", "mouth"),
        ("jaw", "mouth"),
        ("brows", "brows"),
        ("blink", "eyes"),
    ):
        curve = np.interp(
            np.arange(90), np.sort(rng.choice(range(10, 85, 6), 4, replace=False)), (0, 1, 1, 0)
        )
        frames = [puppet.pose(**{action: level}) for level in curve.tolist()]
        yield "known", region, retimed(frames, np.arange(90)), curve


def methods() -> Iterator[Row]:
    costs: dict[tuple[str, str], list[float]] = {}
    for kind, region, frames, curve in _sequences():
        clip = _clip(frames)
        for method in METHODS:
            feature = components_of(clip, region, method).values[0]
            cost = min(warp(_unit(sign * feature), curve[clip.seen, None])[1] for sign in (1, -1))
            costs.setdefault((kind, method), []).append(cost)
    for (kind, method), each in costs.items():
        yield Row(
            f"DTW cost against {len(each)} {kind} phase curves: {method}", float(np.mean(each))
        )


def _both_ways(first: Clip, second: Clip) -> dict[str, np.ndarray]:
    """For each frame of the first clip, its partner in the second."""
    ours = synchronise(first, second)
    path = canonical_time_warping(
        *(clip.fit.textures[:, clip.mask.ravel()] for clip in (first, second))
    )
    theirs = Sync(np.column_stack([first.seen[path[:, 0]], second.seen[path[:, 1]]]), ours.features)
    return {"ARCA": ours.partners(len(first.t)), "CTW": theirs.partners(len(first.t))}


def sync() -> Iterator[Row]:
    for clip in ("smile.mp4", "mouth-open.mp4", "lips.mp4", "talking.mp4"):
        frames = _frames(clip, stop=900)
        speeds = np.exp(0.6 * np.sin(np.arange(len(frames)) / 11))
        truth = np.append(0, speeds.cumsum() / speeds.sum() * (len(frames) - 1))
        copy, original = _clip(retimed(frames, truth), 0), _clip(frames, 0)
        for method, partners in _both_ways(copy, original).items():
            error = np.abs(partners - truth).mean()
            yield Row(
                f"sync, {clip} and its warp, frames: {method}",
                error,
                at_most=1 if method == "ARCA" else None,
            )
    for (a, *span_a), (b, *span_b) in (
        (("smile.mp4", 0, 78), ("desk.mp4", 135, 270)),
        (("mouth-open.mp4", 40, 170), ("desk.mp4", 260, 380)),
        (("smile.mp4", 0, 60), ("face-then-none.mov", 0, 58)),
    ):
        curves = [
            _phase_curve(lip_gap(peer_tracked(c)[slice(*s)])) for c, s in ((a, span_a), (b, span_b))
        ]
        found = _both_ways(_clip(_frames(a, *span_a), 0), _clip(_frames(b, *span_b), 0))
        for method, partners in (
            found | {"uniform": np.linspace(0, len(curves[1]) - 1, len(curves[0]))}
        ).items():
            mismatch = np.abs(curves[0] - curves[1][np.rint(partners).astype(int)]).mean()
            yield Row(f"sync, {a} and {b}, phase mismatch: {method}", mismatch)
