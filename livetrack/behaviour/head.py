"""The 3D face shape, and its fit to landmarks: the head's turn, and the face from the front.

Axes are the camera's: x right, y down, z away. Lengths are in cm.
"""

import math
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from livetrack.shape import ibug
from livetrack.shape.similarity import Similarity

FILE = Path(__file__).parents[1] / "models" / "face" / "head.npz"
_MOVING = [*range(2, 15), *range(17, 27), *range(31, 36), *range(48, 68)]
_MOVING += ibug.UPPER_LIDS + ibug.LOWER_LIDS
_MOVING_VARIANCE, _NOISE = 1.5, 0.005  # square cm
_SHIFTS = [0j, 0j, 0j, 1 + 0j, 0j, 0j, 0j, 1j]  # of the origin, across and down
_SETTLED = 0.03  # radians: a step this small leaves a negligible error

Axis = tuple[complex, complex, complex]
FACING: Axis = (1, 1j, 0)


class HeadFit(NamedTuple):
    """The face's point (x, y, z) is seen at origin + scale * (x, y, z) . axes."""

    axes: Axis  # where the head's own unit axes point in the picture
    scale: float
    origin: complex

    @property
    def depths(self) -> tuple[float, float, float]:
        """How far each axis points away from the camera."""
        x, y, z = self.axes
        return (y.conjugate() * z).imag, (z.conjugate() * x).imag, (x.conjugate() * y).imag

    def moved(self, by: Similarity) -> "HeadFit":
        size, (x, y, z) = abs(by.linear), self.axes
        turn = by.linear / size
        origin = by.linear * self.origin + by.shift
        return HeadFit((turn * x, turn * y, turn * z), size * self.scale, origin)


class Head:
    """Generalised least squares, in which the points that expression moves count for little."""

    def __init__(self, shape: np.ndarray, covariance: np.ndarray) -> None:
        self.shape, self._depths = shape, shape[:, 2].astype(complex)
        variances = np.full((len(shape), 2), _NOISE)
        variances[_MOVING] = _MOVING_VARIANCE
        # The view is linear in the scaled axes and the origin: four complex numbers.
        design = np.kron(np.column_stack([shape, np.ones(len(shape))]), np.eye(2))
        weighted = np.linalg.solve(covariance + np.diag(variances.ravel()), design).T
        self._normal = weighted @ design
        self._weighted = np.ascontiguousarray(weighted)

    def fit(self, landmarks: np.ndarray, start: Axis = FACING) -> HeadFit:
        """Gauss-Newton, for complex landmarks that are about upright."""
        seen, fit = (
            self._weighted.dot(landmarks.view(np.float64)),
            HeadFit(_orthonormal(*start), 1, 0),
        )
        for _ in range(8):
            (x, y, z), (a, b, c) = fit.axes, fit.depths
            # A small change of view is: gain * axes + tilt * depths, for complex gain and tilt
            moves = [x, y, z, 0, 1j * x, 1j * y, 1j * z, 0, a, b, c, 0, 1j * a, 1j * b, 1j * c, 0]
            rows = np.array(moves + _SHIFTS, complex).view(np.float64).reshape(6, 8)
            normal = rows.dot(self._normal).dot(rows.T)
            step = cv2.solve(normal, rows.dot(seen)[:, None], None, cv2.DECOMP_CHOLESKY)[1]
            gain, tilt, origin = step.ravel().view(complex).tolist()
            tilt /= gain
            # Turning by the tilt exactly keeps the axes orthonormal.
            stretch = math.hypot(1, abs(tilt))
            turn, bend = gain / abs(gain), tilt / (stretch * (1 + stretch))
            lean, back = tilt / stretch, tilt.conjugate()
            x = turn * (x + lean * a - bend * (back * x).real)
            y = turn * (y + lean * b - bend * (back * y).real)
            z = turn * (z + lean * c - bend * (back * z).real)
            fit = HeadFit((x, y, z), abs(gain), origin)
            if abs(tilt) < _SETTLED:
                break
        return fit

    def from_the_front(self, landmarks: np.ndarray, fit: HeadFit) -> np.ndarray:
        """The complex landmarks as a camera facing them would see them, each at its usual depth."""
        x, y, z = fit.axes
        # Solve seen - origin - z * depth = x * across + y * down. Near a profile, little is left.
        area = max(fit.depths[2], 0.2)
        seen = landmarks - (self._depths * (z * fit.scale) + fit.origin)
        share = 0.5 / (area * fit.scale)
        return seen * (share * (x + y / 1j).conjugate()) - seen.conj() * (share * (x - y / 1j))


def _orthonormal(x: complex, y: complex, z: complex) -> Axis:
    """Rounding errors would grow as one frame's fit starts the next."""
    skew = (x * x + y * y + z * z) / 4
    size = math.sqrt(2) / math.hypot(abs(x), abs(y), abs(z))
    return (
        size * (x - skew * x.conjugate()),
        size * (y - skew * y.conjugate()),
        size * (z - skew * z.conjugate()),
    )


@cache
def learned_head() -> Head:
    with np.load(FILE) as arrays:
        return Head(arrays["shape"], arrays["covariance"].astype(float))
