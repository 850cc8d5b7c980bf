"""A clip of a moving hand, made by morphing from one annotated picture to the next."""

from collections.abc import Iterator
from itertools import pairwise

import cv2
import numpy as np
from scipy.interpolate import RBFInterpolator

from livetrack.shape.similarity import Reference, Similarity, as_points

SIZE = (640, 480)
_COARSE = 8  # pixels between the points at which the warp is worked out

Annotated = tuple[np.ndarray, np.ndarray]  # a picture, and its complex shape


def morph(pictures: list[Annotated], frames_each: int = 30) -> Iterator[Annotated]:
    """Each frame, with its true shape. It sways, turns and zooms as it goes."""
    first = pictures[0][1]
    middle = Reference(complex(*SIZE) / 2 + (first - first.mean()) * 90 / first.std())
    for pair, ends in enumerate(pairwise(pictures)):
        start, end = (middle.normalise(shape) for _, shape in ends)
        for step in range(frames_each):
            t, share = (pair * frames_each + step) / 30, np.sin(np.pi / 2 * step / frames_each) ** 2
            linear = np.exp(0.1 * np.sin(0.7 * t) + 0.3j * np.sin(1.1 * t))
            move = Similarity(linear, middle.centre * (1 - linear) + 50 * np.sin(1.7 * t))
            shape = move.apply(start + share * (end - start))
            a, b = (_warped(*annotated, shape) for annotated in ends)
            yield cv2.addWeighted(a, 1 - share, b, share, 0), shape


def _warped(image: np.ndarray, source: np.ndarray, target: np.ndarray) -> np.ndarray:
    x, y = (np.arange(_COARSE / 2 - 0.5, length, _COARSE) for length in SIZE)
    grid = x + 1j * y[:, None]
    spline = RBFInterpolator(as_points(target), as_points(source), smoothing=200)
    coarse = spline(as_points(grid.ravel())).reshape(*grid.shape, 2).astype(np.float32)
    return cv2.remap(image, cv2.resize(coarse, SIZE), None, 1, None, cv2.BORDER_REPLICATE)
