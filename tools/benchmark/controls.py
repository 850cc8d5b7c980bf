"""Pose and blinks."""

from collections.abc import Iterable, Iterator
from dataclasses import astuple
from itertools import islice

import cv2
import numpy as np
from scipy.signal import find_peaks

import livetrack
from livetrack.shape.similarity import Reference
from tools import data
from tools.benchmark import paths
from tools.benchmark.common import Row, peer_shapes, peer_tracked, tracked
from tools.benchmark.expression import lid_gap
from tools.benchmark.steadiness import PHOTOGRAPHS

_UPPER_FACE = [0, 16, 27, 28, 36, 39, 42, 45]


def _angles(results: Iterable[livetrack.Result]) -> np.ndarray:
    return np.array([astuple(r.faces[0].pose)[:3] for r in results if r.faces and r.faces[0].pose])


def _followed(frames: Iterable[np.ndarray]) -> np.ndarray:
    tracker = livetrack.Tracker()
    return _angles(tracker.update(frame, number / 30) for number, frame in enumerate(frames))


def _on_a_still_head(clip: str, start: int, stop: int) -> Iterator[np.ndarray]:
    """A real clip's face from the cheeks down, blended into its first frame, which never moves."""
    frames = [frame for frame, _ in islice(livetrack.frames(data.CLIPS / clip), start, stop)]
    shapes = peer_tracked(clip)[start:stop]
    (height, width), eyes = frames[0].shape[:2], float(data.eye_distance(shapes[0]))
    lower = np.clip((np.arange(height) - shapes[0, 29].imag) / (0.2 * eyes), 0, 1)
    mask = np.tile(lower[:, None], width).astype(np.float32)
    yield from [frames[0]] * 30
    for frame, shape in zip(frames, shapes, strict=True):
        move = Reference(shape[_UPPER_FACE]).onto(shapes[0, _UPPER_FACE]).matrix()
        moved = cv2.warpAffine(frame, move, (width, height), borderMode=cv2.BORDER_REPLICATE)
        yield cv2.blendLinear(moved, frames[0], mask, 1 - mask)


def pose() -> Iterator[Row]:
    wobbles, moves = [], paths.motions(paths.PATHS["rest"])
    for clip in PHOTOGRAPHS:
        photograph = next(livetrack.frames(data.CLIPS / clip))[0]
        frames = paths.film(photograph, peer_shapes([photograph])[0], moves)
        wobbles.append(_followed(frames)[paths.SKIPPED :].std(axis=0).max())
    yield Row("pose at rest: the worst angle's deviation, degrees", max(wobbles), at_most=0.1)
    for clip, start, stop in (
        ("smile.mp4", 0, 78),
        ("mouth-open.mp4", 0, 216),
        ("lips.mp4", 55, 140),
        ("desk.mp4", 260, 470),
        ("talking.mp4", 900, 1050),
    ):
        angles = _followed(_on_a_still_head(clip, start, stop))[29:]
        moved = np.abs(angles - angles[0]).max()
        yield Row(f"pose, {clip} on a still head: furthest move, degrees", moved, at_most=1)
        angles = _angles(tracked(clip)[start:stop])
        yield Row("as filmed, with the head's own movement", np.abs(angles - angles[0]).max())


def blinks() -> Iterator[Row]:
    """Model-labelled: the refined mesh's lids close by half their usual gap, for under a second."""
    for clip in data.CHECKING:
        frames = (frame for frame, _ in livetrack.frames(data.CLIPS / clip))
        gaps, results = lid_gap(peer_shapes(frames, refined=True)), tracked(clip)
        second = 1 / float(np.median(np.diff([result.t or 0 for result in results])))
        closure = 1 - np.nan_to_num(gaps / np.nanquantile(gaps, 0.7), nan=1)
        _, labels = find_peaks(closure, height=0.5, prominence=0.25, width=(0, second))
        spans = np.column_stack([labels["left_ips"], labels["right_ips"] + 0.25 * second])
        events = [r.frame for r in results for event in r.events if event.name == "blink"]
        within = (spans[:, :1] <= events) & (events <= spans[:, 1:])
        matched = len({int(row.argmax()) for row in within if row.any()})
        yield Row(
            f"blinks, {clip}: precision of {len(events)}, %",
            100 * matched / len(events) if events else 100,
            at_least=95,
        )
        yield Row(
            f"blinks, {clip}: recall of {len(spans)}, %",
            100 * matched / len(spans) if len(spans) else 100,
            at_least=95,
        )
