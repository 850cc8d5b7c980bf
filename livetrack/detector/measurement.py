"""What every kind of local detector gives."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np


class Measurement(NamedTuple):
    """What the local detectors see in one crop. Lengths are in its pixels.

    The landmarks come first among the points. A face model has more after them, such as the irises.
    """

    points: np.ndarray  # (points,) complex, x + iy
    errors: np.ndarray  # (points,) how far each is expected to be from the truth
    visible: np.ndarray  # (points,) 0 to 1
    presence: float  # the probability that the crop holds the object
    features: Any  # what `candidates` needs
    depths: np.ndarray | None = None  # (points,) away from the camera, if the model sees in 3D


class LocalDetectors(Protocol):
    """Places a model's points in grey crops of its size."""

    follows: bool
    """Whether `measure` starts from the guesses, and so can follow a wrong one."""

    def measure(
        self, crops: Sequence[np.ndarray], guesses: Sequence[np.ndarray] | None = None
    ) -> list[Measurement]:
        """`guesses` are roughly where each crop's complex landmarks are, if that is known."""

    def candidates(self, measurement: Measurement) -> tuple[np.ndarray, np.ndarray]:
        """(points, m) complex positions and their gammas, of a measurement made with no guess."""
