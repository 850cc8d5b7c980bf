"""The 3D face shape, and its fit to a face's points: the head's turn, and the face from the front.

Axes are the camera's: x right, y down, z away.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from livetrack.shape import ibug

SHIPPED = Path(__file__).parents[1] / "models" / "face" / "model.npz"


class HeadFit(NamedTuple):
    """The head's point p, in cm, is seen at origin + scale * rotation p."""

    rotation: np.ndarray  # (3, 3)
    scale: float  # pixels for each cm
    origin: complex  # x + iy, in pixels
    front: np.ndarray  # (points, 3) in cm: the face that was seen, turned back to face the camera
    centre: complex  # of the points that were seen, in pixels


class Head:
    """A (points, 3) shape in cm. The points that differ least between faces weigh most."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        shape, weights = arrays["head_shape"], arrays["head_weights"]
        self.shape, shares = shape, weights / weights.sum()
        self._centre = shares @ shape
        self._centred = shape - self._centre
        weighted = self._centred.T * shares
        spread = weighted @ self._centred
        # Each gives the three rows of a linear map from the shape, and then the centre.
        self._correlation = np.vstack([weighted / np.trace(spread), shares])
        self._affine = np.vstack([np.linalg.solve(spread, weighted), shares])

    def fit(self, points: np.ndarray, depths: np.ndarray | None) -> HeadFit:
        """Weighted Procrustes, for complex `points` and their `depths`, both in pixels.

        With no depths, it is the nearest rotation to the best affine camera.
        """
        seen = np.empty((len(points), 3))
        seen[:, 0], seen[:, 1], seen[:, 2] = (
            points.real,
            points.imag,
            0 if depths is None else depths,
        )
        moments = (self._affine if depths is None else self._correlation).dot(seen)
        # R' = U V', where U S V' = sum_i w_i shape_i seen_i'
        sizes, left, right = cv2.SVDecomp(moments[:3])
        back, scale = left.dot(right), sum(sizes.ravel().tolist())
        if cv2.determinant(back) < 0:
            back = (left * (1, 1, -1)).dot(right)
        if depths is None:
            scale /= 2
            seen[:, 2] = self._centred.dot(scale * back[:, 2])
        origin = moments[3] - self._centre.dot(back) * scale
        seen -= origin
        front, centre = seen.dot(back.T / scale), complex(moments.item(3, 0), moments.item(3, 1))
        return HeadFit(back.T, scale, complex(origin.item(0), origin.item(1)), front, centre)


def shipped_head() -> dict[str, np.ndarray]:
    """The head shape and expressions of iBUG's points, for a face model with none of its own."""
    with np.load(SHIPPED) as arrays:
        head = {key: arrays[key][: ibug.POINTS] for key in ("head_shape", "head_weights")}
        return head | {key: arrays[key] for key in arrays if key.startswith("expression_")}
