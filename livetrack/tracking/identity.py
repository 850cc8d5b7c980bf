"""Tells whether a face is the one seen before, from its aligned texture."""

import math

import numpy as np

from livetrack.detector.model import Model

_VIEWS = 24
_NOVEL = 0.8  # a view less like every kept one than this is kept too
SAME = 0.43


def describe(model: Model, texture: np.ndarray) -> np.ndarray:
    """A unit vector. Its dot product with another person's is near 0."""
    if model.identity is None:  # `train` does not learn to tell objects apart
        return np.ones(1)
    mean, basis = model.identity
    descriptor = basis.dot(texture - mean)
    return descriptor / math.sqrt(descriptor.dot(descriptor) + 1e-12)


class Gallery:
    """The different ways that one person has looked."""

    def __init__(self, descriptor: np.ndarray) -> None:
        self._views = np.tile(descriptor, (_VIEWS, 1))
        self._kept = 1

    def likeness(self, descriptor: np.ndarray) -> float:
        return float(self._views.dot(descriptor).max())

    def add(self, descriptor: np.ndarray) -> None:
        """Slot 0 always holds the latest view."""
        if self._views[1:].dot(descriptor).max() < _NOVEL:
            self._views[1 + self._kept % (_VIEWS - 1)] = descriptor
            self._kept += 1
        self._views[0] = descriptor
