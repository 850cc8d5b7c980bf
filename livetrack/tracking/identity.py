"""Re-identification: whether a face is the one seen before, from its aligned texture."""

import math

import numpy as np

from livetrack.detector.model import Model

_VIEWS = 24


def describe(model: Model, texture: np.ndarray) -> np.ndarray:
    """A unit vector. Its dot product with another person's is near 0."""
    if model.identity is None:  # `train` does not learn to tell objects apart
        return np.ones(1)
    mean, basis = model.identity
    descriptor = basis.dot(texture - mean)
    return descriptor / math.sqrt(descriptor.dot(descriptor) + 1e-12)


class Gallery:
    """The ways that one person has looked. A view is kept if no likeness reaches `novel`."""

    def __init__(self, descriptor: np.ndarray, novel: float) -> None:
        self._novel = novel
        self._views = np.tile(descriptor, (_VIEWS, 1))
        self._kept = 1

    def likeness(self, descriptor: np.ndarray) -> float:
        """That of the nearest view: near 0 for another person, up to 1."""
        return float(self._views.dot(descriptor).max())

    def add(self, descriptor: np.ndarray) -> None:
        """Slot 0 always holds the latest view."""
        if self._views[1:].dot(descriptor).max() < self._novel:
            self._views[1 + self._kept % (_VIEWS - 1)] = descriptor
            self._kept += 1
        self._views[0] = descriptor
