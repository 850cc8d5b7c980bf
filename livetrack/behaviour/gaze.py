"""Gaze: the iris's offset from the centre of the eyeball, which is fixed in the head."""

import math

import numpy as np

from livetrack.shape.head import Head, HeadFit

_EYEBALL = 1.05  # cm from its centre to the iris
# The corners that the networks find follow the lids, and so hide half of an iris's rise or fall.
_GAINS = np.array([1, 2.2, 1])
_CORNERS = ((36, 39), (42, 45))  # the right eye's, and the left's


class Eyeballs:
    """The average face of `head` looks straight ahead. `irises` number its right and left ones."""

    def __init__(self, head: Head, irises: np.ndarray) -> None:
        self._offsets = np.zeros((2, len(head.shape)))
        for offset, iris, corners in zip(self._offsets, irises, _CORNERS, strict=True):
            offset[iris], offset[list(corners)] = 1, -0.5
        self._centres = _GAINS * (self._offsets @ head.shape) + (0, 0, _EYEBALL)

    def direction(self, fit: HeadFit, weights: tuple[float, float]) -> np.ndarray:
        """The (3,) unit vector of the two eyes' mean gaze, in the axes that the fit was seen in."""
        from_centres = _GAINS * self._offsets.dot(fit.front) - self._centres
        # Only what the picture shows is measured. The depth follows from the eyeball's size.
        x, y, _ = fit.rotation.dot(np.dot(weights, from_centres)).tolist()
        size = max(_EYEBALL * sum(weights), math.hypot(x, y))
        x, y = x / size, y / size
        return np.array([x, y, -math.sqrt(max(1 - x * x - y * y, 0))])
