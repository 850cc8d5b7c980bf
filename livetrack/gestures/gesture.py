"""What is learned of a gesture from one example."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from livetrack.arca.solver import fit_arca
from livetrack.behaviour.regions import HEAD_THRESHOLD, Regions
from livetrack.errors import GestureError

MIN_FRAMES = 4
_COMPONENTS = 3
_STATES = 14
_TICKS_PER_STATE = 3  # at the example's own speed; one tick each is three times as fast
_OFF_PATH = 2.5
_STILL = 0.12  # of the example's greatest movement
_INVOLVED = 0.6  # of the busiest part's activity
_RESTLESS = 1.25  # a head is never still, so it has to move this much more to count
_CROSS_TALK = 0.25  # of the head's activity, that a turn alone causes at the mouth
_PLAIN = 0.9  # thresholds of activity, at which a part counts whatever the others do


class Example(NamedTuple):
    """One performance, as it was seen. It holds no basis, so it is good in any later run."""

    t: np.ndarray  # (frames,) seconds
    shapes: np.ndarray  # (frames, points) complex, in pixels
    textures: np.ndarray  # (frames, pixels)


class Gesture:
    """An example's path through the features of just those parts that it moves."""

    def __init__(self, name: str, example: Example, regions: Regions) -> None:
        self.name = name
        if len(example.t) < MIN_FRAMES:
            raise GestureError(
                f"'{name}' needs a face in {MIN_FRAMES} frames, and has {len(example.t)}"
            )
        frames = np.array(list(regions.describe_all(example.shapes, example.textures)))
        frames -= frames[0]
        parts = _moving_parts(name, frames, regions)
        self.parts = list(parts)
        self.projection = np.concatenate(
            [
                basis if part == "head" else _stressed(basis, frames)
                for part, basis in parts.items()
            ],
            dtype=np.float32,
        )
        """From a description to this gesture's features."""
        path = frames @ self.projection.T
        start, end = _moving_span(path)
        times = np.linspace(example.t[start], example.t[end], _STATES)
        self.path = np.transpose([np.interp(times, example.t, c) for c in (path - path[start]).T])
        self.duration = float(times[-1] - times[0])
        self.tick = self.duration / (_STATES - 1) / _TICKS_PER_STATE
        self.reach = float(np.linalg.norm(self.path, axis=1).max())
        self.idle_cost = float(np.square(self.path).sum())
        """That of matching it with no movement at all."""


def _moving_parts(name: str, frames: np.ndarray, regions: Regions) -> dict[str, np.ndarray]:
    """For each part that moves: its ARCA components in the example, and its generic movements.

    The generic ones make a blink cost something against a wink. Each part counts in its thresholds.
    """
    length = frames.shape[1]
    parts = {"head": np.eye(3, length, regions.head.start) / HEAD_THRESHOLD}
    for part in regions.phased:
        region = regions.by_name[part]
        learned = fit_arca(frames[:, region.span].T, _COMPONENTS, smoothness=2.0).U
        basis = _orthonormal(np.vstack([learned.T, region.generic])) / region.threshold
        parts[part] = np.pad(basis, ((0, 0), (region.span.start, length - region.span.stop)))
    sizes = np.array([np.linalg.norm(frames @ basis.T, axis=1) for basis in parts.values()])
    if sizes.max() < 1:
        raise GestureError(f"the face hardly moves in '{name}': make the gesture larger")
    activity = np.sqrt(np.square(sizes).mean(axis=1))
    activity -= _CROSS_TALK * activity[0] * np.array([part == "mouth" for part in parts])
    # A wink is small beside the turn of the head that goes with it, and is still the point.
    involved = activity >= min(_INVOLVED * activity.max(), _PLAIN)
    involved[0] = activity[0] >= _RESTLESS * min(activity[1:].max(), 1)
    return dict(compress(parts.items(), involved))


def _orthonormal(rows: np.ndarray) -> np.ndarray:
    _, lengths, directions = np.linalg.svd(rows, full_matrices=False)
    return directions[lengths > 1e-9]


def _stressed(basis: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """Repeats differ in size and timing, so only directions that the example lacks cost more."""
    moves = frames @ basis.T
    energies, directions = np.linalg.eigh(moves.T @ moves)
    weights = 1 + (_OFF_PATH - 1) / (1 + 30 * energies / energies[-1])
    return weights[:, None] * directions.T @ basis


def _moving_span(path: np.ndarray) -> tuple[int, int]:
    """The last still frame before the movement, and the first after it."""
    from_start, from_end = (np.linalg.norm(path - path[edge], axis=1) for edge in (0, -1))
    start = int(np.argmax(from_start > _STILL * from_start.max())) - 1
    end = len(path) - int(np.argmax(from_end[::-1] > _STILL * from_end.max()))
    return start, end
