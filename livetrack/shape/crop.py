"""Cuts grey, anti-aliased crops out of a frame, at a cost that hardly depends on their size."""

import math

import cv2
import numpy as np

from livetrack.shape.similarity import Similarity

_MAX_STEP = 1.45  # source pixels for each crop pixel, beyond which the source is shrunk first
_WARP = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP


def shrink(image: np.ndarray, step: float) -> np.ndarray:
    """Grey, and smaller by `step`. Each pixel averages at most 16, however large the step.

    pyrDown, or converting to grey first, would wake OpenCV's thread pool and leave it spinning.
    """
    if step > 2.5:
        image, step = cv2.resize(image, None, None, 2 / step, 2 / step), 2
    if step != 1:
        image = cv2.resize(image, None, None, 1 / step, 1 / step)
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def cut(image: np.ndarray, similarity: Similarity, width: int, height: int = 0) -> np.ndarray:
    """The grey crop whose pixels `similarity` maps into `image`. Borders are repeated.

    It is square unless `height` is given.
    """
    linear, height = similarity.linear, height or width
    centre = similarity.shift + linear * complex(width - 1, height - 1) / 2
    step = 1 << max(0, math.ceil(math.log2(abs(linear) / _MAX_STEP)))
    along, across = abs(linear.real) / 2, abs(linear.imag) / 2
    x0, x1 = _span(centre.real, along * width + across * height + 2 * step, image.shape[1], step)
    y0, y1 = _span(centre.imag, across * width + along * height + 2 * step, image.shape[0], step)
    patch = image[y0:y1, x0:x1]
    step = min(step, *patch.shape[:2])  # a sliver of a picture cannot be shrunk to nothing
    corner = complex(x0, y0) + (step - 1) / 2 * (1 + 1j)
    to_patch = Similarity(linear / step, (similarity.shift - corner) / step).matrix()
    return cv2.warpAffine(
        shrink(patch, step), to_patch, (width, height), None, _WARP, cv2.BORDER_REPLICATE
    )


def _span(centre: float, reach: float, length: int, step: int) -> tuple[int, int]:
    """A range that is never empty. It starts on a multiple of `step`, so shrinking is steady."""
    start = max(min(int(centre - reach), length - step), 0) // step * step
    return start, min(max(int(centre + reach) + 1, start + step), length)
