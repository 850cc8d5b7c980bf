"""Checks on what callers pass in."""

import math

import numpy as np
from numpy.typing import ArrayLike

from livetrack.config import LEAST_MIN_FACE
from livetrack.detector.model import Model
from livetrack.shape import ibug
from livetrack.shape.similarity import Similarity, as_points


def smallest_side(model: Model, min_face: float | None) -> float | None:
    """That of the crop of a face with `min_face` pixels between its outer eye corners.

    For another object, they are its width or its height, whichever is more.
    """
    if min_face is None:
        return None
    if not LEAST_MIN_FACE <= min_face < math.inf:
        raise ValueError(f"min_face must be at least {LEAST_MIN_FACE} pixels, not {min_face}")
    mean = model.reference.shape
    points = mean[list(ibug.OUTER_EYE_CORNERS)] if model.is_face else mean
    return min_face * model.crop_size / float(np.ptp(as_points(points), axis=0).max())


def box_similarity(model: Model, image: np.ndarray, box: ArrayLike) -> Similarity:
    """The upright crop whose mean face fills the box."""
    corners = np.asarray(box, dtype=float)
    if (
        corners.shape != (4,)
        or not np.isfinite(corners).all()
        or (corners[2:] <= corners[:2]).any()
    ):
        raise ValueError(f"a box must be (x0, y0, x1, y1) with x0 < x1 and y0 < y1, not {corners}")
    x0, y0, x1, y1 = corners.tolist()
    height, width = image.shape[:2]
    if x1 < 0 or y1 < 0 or x0 >= width or y0 >= height:
        raise ValueError(f"the box {corners} lies outside the {width}x{height} picture")
    scale = (x1 - x0 + y1 - y0) / np.ptp(as_points(model.reference.shape), axis=0).sum()
    return Similarity(scale, complex(x0 + x1, y0 + y1) / 2 - scale * model.crop_middle)
