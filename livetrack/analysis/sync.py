"""Aligns two performances in time, by their slow features on one shared ARCA basis."""

from typing import NamedTuple

import numpy as np

from livetrack.analysis.clip import Clip
from livetrack.analysis.sequence import COMPONENTS, PHI, SMOOTHNESS
from livetrack.analysis.warping import steadied, warp
from livetrack.arca.solver import autoregressive_precision, solve

_HEAD_WEIGHT = 0.15
_RATE_WEIGHT = 2.0  # frames


class Sync(NamedTuple):
    path: np.ndarray  # (steps, 2) frame numbers, of frames with a face
    features: tuple[np.ndarray, np.ndarray]  # each clip's (frames with a face, K)

    def partners(self, frames: int) -> np.ndarray:
        """For each frame of the first clip, the matching frame of the second, gaps bridged."""
        rows, starts, counts = np.unique(self.path[:, 0], return_index=True, return_counts=True)
        return np.interp(np.arange(frames), rows, np.add.reduceat(self.path[:, 1], starts) / counts)


def movements(clip: Clip) -> np.ndarray:
    """(frames with a face, length): how each part differs from the person's own neutral face."""
    parts = []
    for name in clip.regions.phased:
        part = clip.descriptions[:, clip.regions.by_name[name].span]
        parts.append(part - np.median(part[clip.at_rest(name)], axis=0))
    head = clip.descriptions[:, clip.regions.head]
    return np.column_stack([*parts, _HEAD_WEIGHT * (head - np.median(head, axis=0))])


def synchronise(first: Clip, second: Clip) -> Sync:
    X = np.concatenate([movements(first), movements(second)], dtype=float)
    precision = autoregressive_precision(np.concatenate([first.links, [0], second.links]), PHI)
    # V would smooth a quick performance more than a slow one, so project the frames themselves.
    features = X @ solve(X.T, precision, SMOOTHNESS, COMPONENTS).U
    a, b = features[: len(first.seen)], features[len(first.seen) :]
    # Where the face is nearly still, rates of change tell the frames apart.
    rate_a, rate_b = np.gradient(a, axis=0), np.gradient(b, axis=0)
    path = warp(np.hstack([a, _RATE_WEIGHT * rate_a]), np.hstack([b, _RATE_WEIGHT * rate_b]))[0]
    # Where it is quite still, only noise does. So weigh each step by change against noise.
    changes = np.square(rate_a[path[:, 0]]).sum(axis=1), np.square(rate_b[path[:, 1]]).sum(axis=1)
    noise = np.median(np.square(a[path[:, 0]] - b[path[:, 1]]).sum(axis=1)) + 1e-6
    path = steadied(path, np.minimum(*changes) / noise)
    return Sync(np.column_stack([first.seen[path[:, 0]], second.seen[path[:, 1]]]), (a, b))
