"""What every kind of local detector gives."""

from typing import Any, NamedTuple, Protocol

import numpy as np


class Reading(NamedTuple):
    """What the local detectors see in one crop. Lengths are in its pixels."""

    shape: np.ndarray  # complex: each landmark's soft-argmax
    errors: np.ndarray  # how far each is expected to be from the truth
    visible: np.ndarray  # 0 to 1
    presence: float  # the probability that the crop holds the object
    features: Any  # what `candidates` needs


class LocalDetectors(Protocol):
    follows: bool
    """Whether `read` works from `near`, under the graph, and so can follow a wrong guess."""

    def read(self, crop: np.ndarray, near: np.ndarray | None = None) -> Reading:
        """`near` is roughly where the landmarks are, if that is known."""

    def candidates(self, reading: Reading) -> tuple[np.ndarray, np.ndarray]:
        """(points, m) complex positions and their gammas, of a reading made without `near`."""
