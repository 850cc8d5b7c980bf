"""A made-up object with known landmarks, so that training is tested without the data folder."""

import cv2
import numpy as np

from livetrack.shape.similarity import as_points

_CORNERS = np.array([34, 8 + 12j, -6 + 30j, -14 + 8j, -30 - 4j, 2 - 26j])


def kite(centre=80 + 60j, linear=1, wing=0.0, size=(160, 120), ground=90, seed=0):
    """A grey picture, and six corners with a point half way along each edge. `wing` moves one."""
    corners = centre + linear * (_CORNERS + 10 * wing * (np.arange(6) == 2))
    shape = np.column_stack([corners, (corners + np.roll(corners, -1)) / 2]).ravel()
    image = np.full(size[::-1], ground, np.uint8)
    cv2.fillPoly(image, [np.rint(16 * as_points(corners)).astype(np.int32)], 200, cv2.LINE_AA, 4)
    eye = np.rint(16 * as_points(np.array([centre + 12 * linear]))[0]).astype(int).tolist()
    cv2.circle(image, eye, round(64 * abs(linear)), 30, -1, cv2.LINE_AA, 4)
    noise = np.random.default_rng(seed).normal(0, 2, image.shape)
    return (cv2.GaussianBlur(image, (3, 3), 0) + noise).astype(np.uint8), shape


def kites(count, seed):
    rng = np.random.default_rng(seed)
    return [
        kite(
            80 + 60j + complex(*rng.uniform(-12, 12, 2)),
            np.exp(complex(*rng.uniform(-0.2, 0.2, 2))),
            rng.uniform(-1, 1),
            ground=int(rng.integers(50, 130)),
            seed=number,
        )
        for number in range(count)
    ]
