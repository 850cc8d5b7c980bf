"""Things that are not faces: backgrounds, and the covers that are laid over faces."""

from functools import cache

import cv2
import numpy as np

from tools import data
from tools.training.drawing import Rng, blurred, cloud, stroke, to_bytes

SPRITE = 96
_WARP = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP


class Clutter:
    """`photos` are grey pictures with no face, and `hands` are (96, 96, 2): grey and alpha."""

    def __init__(self, photos: list[np.ndarray], hands: list[np.ndarray]) -> None:
        self.photos, self._hands = photos, hands

    def patch(self, side: int, rng: Rng) -> np.ndarray:
        photo = self.photos[rng.integers(len(self.photos))]
        step = min(min(photo.shape) / side * np.exp(rng.uniform(-1.8, 0)), 1.8)
        angle = rng.uniform(0, 2 * np.pi) * (rng.random() < 0.5)
        cos, sin, flip = step * np.cos(angle), step * np.sin(angle), 1 if rng.random() < 0.5 else -1
        linear = np.array([[flip * cos, -sin], [flip * sin, cos]])
        shift = rng.uniform(0.15, 0.85, 2) * photo.shape[::-1] - linear.sum(axis=1) * side / 2
        matrix = np.column_stack([linear, shift])
        return cv2.warpAffine(photo, matrix, (side, side), None, _WARP, cv2.BORDER_REFLECT)

    def scene(self, side: int, rng: Rng) -> np.ndarray:
        """A piece of a photograph, sometimes under textured shapes."""
        image = self.patch(side, rng)
        for _ in range(rng.choice([0, 0, 0, 0, 0, 4, 16])):
            mask, sides = np.zeros_like(image), side / 18 * np.exp(rng.uniform(0, 2.6, 2))
            box = (rng.uniform(0, side, 2).tolist(), sides.tolist(), rng.uniform(0, 180))
            if rng.random() < 0.5:
                cv2.ellipse(mask, box, 1, -1)
            else:
                cv2.fillPoly(mask, [cv2.boxPoints(box).astype(np.int32)], 1)
            shade = cv2.convertScaleAbs(
                self.patch(side, rng), None, rng.uniform(0, 0.5), 200 * rng.random()
            )
            cv2.copyTo(shade, mask, image)
        return image

    def sprite(self, rng: Rng) -> np.ndarray:
        """(96, 96, 2): the grey and alpha of a hand, a thing or a lock of hair."""
        kind = rng.random()
        if kind < 0.3:
            grey, alpha = _closed_hand(rng)
        elif kind < 0.62:
            grey, alpha = cv2.split(self._hands[rng.integers(len(self._hands))])
        elif kind < 0.92:
            grey = to_bytes(rng.uniform(0, 170) + rng.uniform(0, 0.8) * self.patch(SPRITE, rng))
            y, x = np.abs(np.indices(grey.shape) - 47.5) / rng.uniform(12, 42, (2, 1, 1))
            power, rough = rng.choice([2, 3, 8]), rng.uniform(0, 0.25) * cloud(rng, 5, SPRITE)
            alpha = to_bytes(255.0 * ((x**power + y**power) ** (1 / power) + rough < 1))
        else:
            grey, alpha = _lock_of_hair(rng)
        alpha = blurred(alpha, rng.uniform(0.5, 1.2))
        alpha[[0, -1]], alpha[:, [0, -1]] = 0, 0
        return np.dstack([grey, alpha])


def _closed_hand(rng: Rng) -> tuple[np.ndarray, np.ndarray]:
    """Shaded fingers that are held together: the photographed hands all spread theirs."""
    y, x = np.indices((SPRITE, SPRITE), "f4")
    width, fan = rng.uniform(4.5, 6.5), rng.uniform(0, 0.12)
    depth = np.clip(1 - ((x - 48) / (4.2 * width)) ** 2 - ((y - 74) / 26) ** 2, 0, 0.6)
    for finger in (-1.5, -0.5, 0.5, 1.5):
        tip = rng.uniform(8, 20) + 5 * abs(finger)
        across = x - 48 - finger * (1.8 * width + fan * (66 - y))
        along = np.maximum(tip - y, 0) + np.maximum(y - 68, 0)
        depth = np.maximum(depth, 1 - (across**2 + along**2) / width**2)
    relief = np.sqrt(depth)
    shading = 1 + rng.uniform(0.2, 0.8) * (relief - 1) + rng.normal(0, 0.4) * np.gradient(relief)[1]
    shading *= np.exp(0.12 * cloud(rng, 4, SPRITE) + 0.04 * cloud(rng, 30, SPRITE))
    return to_bytes(150 * shading), to_bytes(255.0 * (depth > 0))


def _lock_of_hair(rng: Rng) -> tuple[np.ndarray, np.ndarray]:
    shade = rng.uniform(10, 150)
    grey, alpha = np.full((SPRITE, SPRITE), shade, np.uint8), np.zeros((SPRITE, SPRITE), np.uint8)
    for _ in range(rng.integers(20, 160)):
        along = np.linspace(0, rng.uniform(0.5, 1), 8)
        strand = np.column_stack(
            [rng.normal(48, 12) + rng.normal(0, 14) * along**2, 4 + 86 * along]
        )
        stroke(alpha, strand, 255, 1)
        stroke(grey, strand, shade * rng.uniform(0.5, 1.6), 1)
    return grey, alpha


def _cut_out(hand: np.ndarray) -> np.ndarray:
    """The hands lie on a colourless ground."""
    grey, red, _ = cv2.split(cv2.cvtColor(cv2.resize(hand, (SPRITE, SPRITE)), cv2.COLOR_BGR2YCrCb))
    return np.dstack([grey, cv2.threshold(blurred(red, 1), 0, 255, cv2.THRESH_OTSU)[1]])


@cache
def clutter() -> Clutter:
    paths = data.pictures("no-faces", held_out=False)
    hands = [_cut_out(data.read(path)) for path in data.pictures("occluders")]
    return Clutter([data.read(path, cv2.IMREAD_GRAYSCALE) for path in paths], hands)
