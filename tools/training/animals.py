"""Drawn heads of furry animals, as negatives: there are no photographs of any to train on."""

import cv2
import numpy as np

from tools.training.drawing import Rng, blurred, cloud, oval, paint, polygon, stroke, to_bytes
from tools.training.photographs import SIDE

_MIDDLE = (SIDE - 1) / 2


def animal(scene: np.ndarray, rng: Rng) -> np.ndarray:
    """A head that fills the picture as a person's does, with its eyes about where theirs are."""
    eye = np.array([rng.uniform(22, 44), rng.uniform(-42, -16)])
    nose, has_snout = np.array([0, eye[1] + rng.uniform(28, 72)]), rng.random() < 0.6
    lean = rng.normal(0, 0.2)  # the nose swings with a turn of the head

    def placed(points: np.ndarray, side: int = 1) -> np.ndarray:
        points = points * (side, 1)
        points[:, 0] += (
            lean * (points[:, 1] - eye[1]).clip(0, 60) * np.exp(-((points[:, 0] / 60) ** 2))
        )
        return points + _MIDDLE

    def patch(at: np.ndarray, radii: np.ndarray, blur: float, power: float = 1.0) -> np.ndarray:
        """The same on both sides."""
        outline = oval(radii, power) + at
        outline[:, 1] += rng.normal(0, 0.2) * (outline[:, 0] - at[0]) * (at[0] > 0)
        return np.maximum(*(polygon(placed(outline, side), blur) for side in (-1, 1)))

    tone, fur = rng.uniform(40, 220), _fur(nose + _MIDDLE, rng)
    marks = cloud(rng, int(rng.integers(4, 10)))
    coat = tone * np.exp(rng.uniform(0.03, 0.2) * (marks + marks[:, ::-1]) + 0.1 * cloud(rng, 4))
    muzzle = patch(nose + (0, 14), rng.uniform((24, 24), (48, 44)), rng.uniform(2, 8))
    paint(coat, tone * rng.lognormal(0.1, 0.4), muzzle)
    if not has_snout:  # a monkey's bare face, in a ruff of another shade
        bare = np.maximum(muzzle, patch(eye, rng.uniform((24, 18), (36, 32)), 3))
        paint(coat, rng.uniform(40, 200) * np.exp(0.12 * cloud(rng, 22)), bare)
        fur *= 1 - 0.6 * bare
    coat *= 1 - rng.uniform(0, 0.7) * patch(eye, rng.uniform((11, 8), (24, 20)), 4)
    image = coat * np.exp(0.2 * rng.random() ** 2 * fur + 0.08 * rng.random() * cloud(rng, 30))

    radii = rng.uniform(7, 14) * np.array([1, rng.uniform(0.6, 1)])
    paint(image, rng.uniform(3, 35), patch(eye, radii, 1))
    paint(image, rng.uniform(10, 140) * rng.random(), patch(eye, 0.75 * radii, 1))
    paint(image, 5, patch(eye, 0.4 * radii, 0.8))
    paint(image, 240, rng.random() * patch(eye - 0.3 * radii, np.full(2, 1.6), 0.8))
    if has_snout:
        radii = rng.uniform(9, 24) * np.array([1, rng.uniform(0.6, 0.9)])
        paint(
            image, rng.uniform(8, 70) * np.exp(0.3 * cloud(rng, 24)), patch(nose, radii, 1.5, 0.8)
        )
    paint(image, rng.uniform(3, 30), patch(nose + (rng.uniform(4, 9), 2), rng.uniform(2, 5, 2), 1))

    lip, wide = nose + (0, rng.uniform(18, 34)), rng.uniform(18, 42)
    x, lines = np.linspace(0, wide, 7), np.zeros_like(image)
    mouth = lip + np.column_stack(
        [x, 7 * has_snout * np.sin(3 * x / wide) + rng.normal(0, 7) * (x / wide) ** 2]
    )
    for side in (-1, 1):
        stroke(lines, placed(np.vstack([nose, mouth]) if has_snout else mouth, side), 1, 3)
    paint(image, 15, rng.uniform(0.3, 1) * blurred(lines, 1.2))
    if rng.random() < 0.35:
        paint(image, rng.uniform(8, 40), patch(lip + (0, 12), np.array([0.8 * wide, 14]), 1.5))
        paint(image, rng.uniform(60, 170), patch(lip + (0, 20), np.array([0.45 * wide, 11]), 1.5))

    head = patch(np.zeros(2), rng.uniform((66, 76), (125, 125)), 4)
    head = np.maximum(head, patch(rng.uniform((50, -100), (90, -20)), rng.uniform(15, 42, 2), 4))
    paint(image, scene, (2.5 - 4 * head + 0.5 * fur * (head > 0.05)).clip(0, 1))
    return to_bytes(blurred(image, rng.uniform(0.5, 1.4)))


def _fur(root: np.ndarray, rng: Rng) -> np.ndarray:
    """Noise that is streaked away from `root`, of about unit variance."""
    hairs = rng.standard_normal((int(rng.integers(90, 400)), int(rng.integers(8, 30))), "f4")
    polar = cv2.resize(hairs, (SIDE, 2 * SIDE), interpolation=cv2.INTER_CUBIC)
    flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR | cv2.WARP_FILL_OUTLIERS
    return cv2.warpPolar(polar, (SIDE, SIDE), root.tolist(), SIDE, flags) + 0.4 * cloud(rng, 60)
