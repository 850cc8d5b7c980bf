"""Gestures: what is learned from one example, and how it is spotted in a stream."""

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
_MAX_TICKS = 10
_FASTEST = 2.3  # times the example's speed
_OFF_PATH = 2.0
_ARRIVED = 0.72  # of the reach: how near the example's last state a performance must end
_STILL = 0.12  # of the example's greatest movement
_INVOLVED = 0.5  # of the busiest part's activity
_RESTLESS = 1.25  # a head is never still, so it has to move this much more to count
_PLAIN = 0.9  # thresholds of activity, at which a part counts whatever the others do
_MATCH = 0.275  # of the cost of not moving at all
_MAX_GAP = 0.5  # seconds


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
        frames = np.array(
            [d.vector for d in regions.describe_all(example.shapes, example.textures)]
        )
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
        self.limit = _MATCH * float(np.square(self.path).sum())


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


class Spotter:
    """Dynamic time warping of one gesture against an endless stream, from every start at once.

    Each path is measured from where it started, so neither posture nor the neutral face matters.
    Each state costs its mean over the ticks spent in it, so lingering does not thin out a mismatch.
    """

    def __init__(self, gesture: Gesture) -> None:
        self.gesture = gesture
        self._t = self._next_tick = -np.inf
        self._features = gesture.path[0]
        # For the best path now in each state: where and when it started, the cost of the states
        # behind it, the cost so far in this one, and the ticks spent here.
        self._origins = np.zeros_like(gesture.path)
        self._starts, self._behind, self._here, self._ticks = np.ones((4, _STATES))

    def update(self, frame: np.ndarray, t: float) -> bool:
        """True if the gesture has just been completed."""
        features, found = self.gesture.projection.dot(frame), False
        if t - self._t > _MAX_GAP:
            self._behind[:], self._next_tick = np.inf, t
        else:
            while self._next_tick < t:
                share = (self._next_tick - self._t) / (t - self._t)
                found |= self._advance(self._features + share * (features - self._features))
                self._next_tick += self.gesture.tick
        self._features, self._t = features, t
        return found

    def _advance(self, features: np.ndarray) -> bool:
        path, origins = self.gesture.path, self._origins
        moved = features - origins
        # A larger performance than the example's is the same gesture.
        moved *= self.gesture.reach / np.sqrt(
            np.maximum(np.square(moved).sum(axis=1, keepdims=True), self.gesture.reach**2)
        )
        staying = np.square(moved - path).sum(axis=1)
        arriving = np.square(moved[:-1] - path[1:]).sum(axis=1)
        before = (self._behind + self._here / self._ticks)[:-1]
        self._here += staying
        self._ticks += 1
        self._behind[self._ticks > _MAX_TICKS] = np.inf
        stay = (self._behind + self._here / self._ticks)[1:]
        source = np.flatnonzero(before + arriving < stay)
        origins[source + 1], self._behind[source + 1] = origins[source], before[source]
        self._here[source + 1], self._ticks[source + 1] = arriving[source], 1
        self._starts[source + 1] = self._starts[source]
        self._starts[0] = self._next_tick
        origins[0], self._behind[0], self._here[0], self._ticks[0] = features, 0, 0, 1
        if self.cost() > self.gesture.limit:
            return False
        self._behind[:] = np.inf
        return True

    def cost(self) -> float:
        """That of the best path to reach the end just now, if it ends as the example does."""
        last = self._here[-1] / self._ticks[-1]
        quick = self._next_tick - self._starts[-1] < self.gesture.duration / _FASTEST
        return (
            np.inf
            if quick or last > (_ARRIVED * self.gesture.reach) ** 2
            else self._behind[-1] + last
        )
