"""ARCA on a sliding window of recent frames, with key frames kept from before it."""

import numpy as np

from livetrack.arca.solver import Precision, autoregressive_precision, strongest

PHI = 0.9
_PHI_INTERVAL = 1 / 30  # seconds over which a component keeps PHI of its value
_MAX_LINK = 0.99
_RANK_TOLERANCE = 1e-5  # the frames are float32


def persistence(seconds: float) -> float:
    """The prior's correlation between two frames that far apart."""
    return min(PHI ** (seconds / _PHI_INTERVAL), _MAX_LINK)


class Window:
    """Holds the last `recent` frames, and the `keys` that differ most of all those seen."""

    def __init__(self, dimension: int, recent: int, keys: int, smoothness: float) -> None:
        self._frames = np.zeros((keys + recent, dimension), np.float32)
        self._links, self._t = np.zeros(recent + 1), -np.inf  # each to the frame before; then a 0
        self._recent, self._keys, self._smoothness = recent, keys, smoothness
        self._pushed = self._kept = 0

    def __len__(self) -> int:
        return min(self._pushed, self._recent)

    @property
    def recent(self) -> np.ndarray:
        """(frames, dimension), in no order."""
        return self._frames[self._keys : self._keys + len(self)]

    def mean(self) -> np.ndarray:
        """Of the recent frames."""
        return np.full(len(self), 1 / len(self), np.float32).dot(self.recent)

    def push(self, frame: np.ndarray, t: float) -> None:
        """Add the (dimension,) frame of `t` seconds, in place of the oldest."""
        slot = self._pushed % self._recent
        self._frames[self._keys + slot], self._links[slot] = frame, persistence(t - self._t)
        self._pushed, self._t = self._pushed + 1, t

    def fit(self, origin: np.ndarray, components: int) -> tuple[np.ndarray, np.ndarray, Precision]:
        """U' (k, F), V (k, N) and L for the frames less `origin`. k is lower if their rank is.

        V's columns are the key frames, then the recent ones in order of time.
        """
        kept, count = self._kept, len(self)
        frames = self._frames[self._keys - kept : self._keys + count]
        ring = (np.arange(count) + self._pushed) % count
        order = np.append(np.arange(kept), kept + ring)
        X = frames.take(order, axis=0)
        X -= origin
        gram = (X @ X.T).astype(np.float64)
        # A key frame stands alone: nothing links it to its neighbours.
        links = self._links[np.append(np.full(kept, -1), ring[1:])]
        precision = autoregressive_precision(links, PHI)
        values, vectors = strongest(gram, precision, self._smoothness, components)
        rank = np.count_nonzero(values > max(_RANK_TOLERANCE * values[0], 1e-9))
        roots, vectors = np.sqrt(values[:rank, None]), vectors[:, :rank].T
        basis = (vectors / roots).astype(np.float32) @ X
        if self._keys:
            self._keep_most_novel(gram, order, frames)
        return basis, vectors * roots, precision

    def _keep_most_novel(self, gram: np.ndarray, order: np.ndarray, frames: np.ndarray) -> None:
        """Make a key of the recent frame least like any, if two keys are more alike than that."""
        kept = self._kept
        norms = gram.diagonal()
        distances = norms[:kept, None] + norms - 2 * gram[:kept]
        distances.flat[:: len(norms) + 1] = np.inf
        novelty = np.minimum(distances.min(axis=0, initial=np.inf), norms)
        newcomer = kept + int(novelty[kept:].argmax())
        if kept < self._keys:
            self._kept += 1
            self._frames[self._keys - self._kept] = frames[order[newcomer]]
        elif novelty[newcomer] > novelty[:kept].min():
            frames[novelty[:kept].argmin()] = frames[order[newcomer]]
