"""Cuts grey, anti-aliased crops out of a frame, at a cost that hardly depends on their size."""

import math

import cv2
import numpy as np

from livetrack.shape.similarity import Similarity, resampling

_MAX_STEP = 1.45  # source pixels for each crop pixel, beyond which the source is halved first
_WARP = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP


def grey(image: np.ndarray) -> np.ndarray:
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def cut(image: np.ndarray, placement: Similarity, size: int) -> np.ndarray:
    """The size x size crop whose pixels `placement` maps into `image`. Borders are repeated."""
    linear = placement.linear
    centre = placement.shift + linear * (size - 1) / 2 * (1 + 1j)
    step = 1 << max(0, math.ceil(math.log2(abs(linear) / _MAX_STEP)))
    reach = (abs(linear.real) + abs(linear.imag)) * size / 2 + 2 * step
    x0, x1 = _span(centre.real, reach, image.shape[1], step)
    y0, y1 = _span(centre.imag, reach, image.shape[0], step)
    patch = image[y0:y1, x0:x1]
    to_image = Similarity(1, complex(x0, y0))
    if step > 2 and min(patch.shape[:2]) >= step:
        patch = cv2.resize(patch, None, fx=2 / step, fy=2 / step)
        to_image = resampling(step / 2, to_image.shift)
    patch = grey(patch)
    if step > 1:
        patch = cv2.pyrDown(patch)
        to_image = Similarity(2 * to_image.linear, to_image.shift)
    to_patch = Similarity(
        linear / to_image.linear, (placement.shift - to_image.shift) / to_image.linear
    )
    return cv2.warpAffine(patch, to_patch.matrix(), (size, size), None, _WARP, cv2.BORDER_REPLICATE)


def _span(centre: float, reach: float, length: int, step: int) -> tuple[int, int]:
    """A range that is never empty, and starts on a multiple of `step` so that halving is steady."""
    start = min(max(int(centre - reach), 0), length - 1) // step * step
    return start, min(max(int(centre + reach) + 1, start + step), length)
