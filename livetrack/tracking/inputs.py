"""Checks on what callers pass in."""

import math

import numpy as np
from numpy.typing import ArrayLike

from livetrack.config import LEAST_MIN_FACE
from livetrack.detector.model import Model
from livetrack.limits import MAX_PIXELS, TOO_LARGE
from livetrack.shape import ibug
from livetrack.shape.similarity import Similarity, as_points


def checked_image(image: object) -> np.ndarray:
    """A BGR or grey picture as OpenCV takes it."""
    expected = "expected a uint8 array of shape (height, width, 3) in BGR order, or (height, width)"
    if not isinstance(image, np.ndarray):
        raise TypeError(f"{expected}, but got {type(image).__name__}")
    if image.dtype != np.uint8:
        raise TypeError(f"{expected}, but its dtype is {image.dtype}")
    if image.ndim < 2 or image.shape[2:] not in ((), (1,), (3,), (4,)) or not image.size:
        raise ValueError(f"{expected}, but its shape is {image.shape}")
    if image.shape[0] * image.shape[1] > MAX_PIXELS:
        raise ValueError(f"the picture, of shape {image.shape}, {TOO_LARGE}")
    return image[..., 0] if image.shape[2:] == (1,) else image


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
