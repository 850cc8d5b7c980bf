"""Things that are worn on a face. Each draws itself, and returns how far it hides each pixel."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tools.training.drawing import Rng, blurred, cloud, hull, oval, paint, polygon, stroke
from tools.training.markup import SKIN_VERTICES

_EARS = {-1: 127, 1: 356}  # by the sign of x


class Wearer(NamedTuple):
    image: np.ndarray  # float32, drawn on in place
    shape: np.ndarray  # (478, 3), from the front
    place: Callable[[np.ndarray], np.ndarray]  # from the shape's axes to the picture
    size: float  # pixels between the outer eye corners, from the front
    pattern: np.ndarray  # a piece of a photograph, for prints and reflections
    rng: Rng


def _material(rng: Rng, shade: float) -> np.ndarray:
    grain = rng.uniform(0, 14) * rng.random() * cloud(rng, int(rng.integers(8, 60)))
    return shade * (1 + rng.uniform(0, 0.15) * cloud(rng, 5)) + grain


def mask(wearer: Wearer) -> np.ndarray:
    """Pleated, moulded or printed, and worn high or low on the nose."""
    image, shape, place, size, pattern, rng = wearer
    skin, shade = shape[:SKIN_VERTICES], rng.choice([rng.uniform(10, 235), rng.uniform(170, 245)])
    top = shape[rng.choice([6, 6, 197, 197, 195, 5, 2]), 1]
    covered = skin[skin[:, 1] > top + rng.uniform(0.1, 0.45) * np.abs(skin[:, 0]).clip(0, 0.6)]
    covered = covered[np.abs(covered[:, 0]) < rng.uniform(0.58, 0.9)]
    beak = shape[4] + np.array([0, 0.25, -rng.uniform(0, 0.2)])
    hidden = hull(place(np.vstack([covered * (1.02, rng.uniform(1, 1.12), 1.1), beak])), 1.0)
    cloth = _material(rng, shade)
    if rng.random() < 0.25:
        cloth += (pattern - pattern.mean()) * rng.uniform(0.3, 1.2)
    x = np.linspace(-0.8, 0.8, 9)
    for y in rng.uniform(0.3, 1.1, rng.integers(7)):
        pleat = np.column_stack([x, y + rng.uniform(-0.25, 0.15) * x**2, shape[4, 2] + 1.2 * x**2])
        stroke(cloth, place(pleat), shade * rng.uniform(0.65, 1.15), rng.uniform(1, 5))
    if rng.random() < 0.3:
        stroke(cloth, place(np.array([shape[197], beak, shape[152]])), 0.75 * shade, 2)
    cloth *= 1 - rng.uniform(0, 0.6) * (1 - blurred(hidden, 0.1 * size))
    strap = rng.uniform(20, 240)
    for ear, cheek in ((127, 123), (356, 352), (132, 136), (361, 365)):
        stroke(image, place(shape[[ear, cheek]]), strap, 2)
    paint(image, blurred(cloth, 1.2), hidden)
    return hidden


def glasses(wearer: Wearer) -> np.ndarray:
    """Clear lenses, which hide what lies under a strong reflection."""
    image, shape, place, _, _, rng = wearer
    hidden, kind = np.zeros_like(image), rng.random()
    pane, offset = (
        oval(rng.uniform((0.06, 0.05), (0.2, 0.15)), rng.uniform(0.2, 1)),
        rng.normal(0, 0.05, 2),
    )
    strength, blur = rng.uniform(0.3, 1.4), rng.uniform(0.7, 3)
    for side, lens in _spectacles(wearer):
        if kind < 0.45:  # a screen or a window
            flat = pane + offset + (side * 0.35, shape[33, 1])
            glare = polygon(place(np.column_stack([flat, np.full(len(flat), shape[168, 2])])), blur)
            glare *= min(strength, 1)
        else:
            glare = (cloud(rng, 14) - rng.uniform(-0.6, 2.5)).clip(0, 1) * min(strength, 1)
        paint(image, rng.uniform(200, 255), glare * lens)
        hidden = np.maximum(hidden, (4 * glare * lens - 2.2).clip(0, 1))
    return hidden


def sunglasses(wearer: Wearer) -> np.ndarray:
    """Black, graded or mirrored."""
    image, _, _, _, pattern, rng = wearer
    tint = _material(rng, rng.uniform(3, 50))
    if rng.random() < 0.5:
        tint += rng.uniform(0, 0.8) * blurred(pattern.astype("f4"), rng.uniform(0.5, 3))
    tint += (cloud(rng, 24) - rng.uniform(0.5, 3)).clip(0, 1) * rng.uniform(0, 200)
    opacity, hidden = min(1, rng.uniform(0.88, 1.1)), np.zeros_like(image)
    for _, lens in _spectacles(wearer):
        paint(image, tint, opacity * lens)
        hidden = np.maximum(hidden, lens)
    return hidden


def _spectacles(wearer: Wearer) -> list[tuple[int, np.ndarray]]:
    """Draws a frame, and returns each side with the mask of its lens."""
    image, shape, place, size, _, rng = wearer
    outline = oval(rng.uniform((0.24, 0.13), (0.34, 0.27)), rng.uniform(0.5, 1))
    y, z = shape[33, 1] + rng.uniform(0, 0.08), shape[168, 2] - 0.04
    shade, width = rng.choice([20, 20, 60, 200]), rng.uniform(0.008, 0.07) * size
    ears = {side: place(shape[[vertex]])[0] for side, vertex in _EARS.items()}
    lenses = []
    for side in _EARS:
        x = outline[:, 0] + side * 0.37
        rim = place(np.column_stack([x, outline[:, 1] + y, z + 0.25 * x**2]))
        stroke(image, rim, shade, width)
        stroke(image, place(np.array([[side * 0.1, y - 0.06, z], [0, y - 0.08, z]])), shade, width)
        if ears[side][2] < ears[-side][2] + 0.3 * size:
            hinge = place(np.array([[side * 0.68, y - 0.06, z + 0.12]]))[0]
            stroke(image, np.array([hinge, ears[side]]), shade, width)
        lenses.append((side, polygon(rim)))
    return lenses


def headset(wearer: Wearer) -> np.ndarray:
    image, shape, place, _, pattern, rng = wearer
    half = rng.uniform((0.72, 0.27), (1.0, 0.48))
    front = oval(half, rng.uniform(0.1, 0.7)) + (0, shape[33, 1] + rng.uniform(0.15, 0.4) - half[1])
    depths = (-rng.uniform(0.15, 0.8), 0.1)
    faces = [place(np.column_stack([front, np.full(len(front), depth)])) for depth in depths]
    hidden, shade = hull(np.vstack(faces)), rng.choice([rng.uniform(10, 70), rng.uniform(10, 240)])
    shell = _material(rng, shade) * (1 + rng.normal(0, 0.15) * polygon(faces[0], 2))
    shell += (rng.random() < 0.3) * 0.3 * (pattern - pattern.mean())
    paint(image, shell, hidden)
    return hidden


def fringe(wearer: Wearer) -> np.ndarray:
    """Strands from the hairline, down to about the brows or the eyes."""
    image, shape, place, _, _, rng = wearer
    shade = rng.choice([rng.uniform(8, 60), rng.uniform(8, 190)])
    end, slant, sweep = rng.uniform(-0.25, 0.1), rng.normal(0, 0.1), rng.normal(0, 0.15)
    ragged, streaks = rng.uniform(0.005, 0.08), rng.uniform(0.05, 0.4)
    hair, alpha = np.full_like(image, shade), np.zeros_like(image)
    along, count = np.linspace(0, 1, 5), int(rng.integers(60, 260))
    tips = rng.uniform(-0.72, 0.72, (count, 1))
    x = tips * (0.75 + 0.25 * along) + (sweep + rng.normal(0, 0.04, (count, 1))) * (along - 1) ** 2
    y = -0.95 + along * (
        0.95 + shape[33, 1] + end + slant * tips + rng.normal(0, ragged, tips.shape)
    )
    z = shape[9, 2] - 0.04 + 0.75 * x**2 + 0.2 * (1 - along) ** 2
    for strand in place(np.dstack([x, y, z]).reshape(-1, 3)).reshape(count, -1, 3):
        stroke(alpha, strand, 1, 2)
        stroke(hair, strand, shade * rng.lognormal(0, streaks), 2)
    alpha = blurred(alpha, 0.8)
    paint(image, blurred(hair, 0.6), alpha)
    return (3 * blurred(alpha, 3) - 1.4).clip(0, 1)


def microphone(wearer: Wearer) -> np.ndarray:
    """On a boom from the ear, or held from below."""
    image, shape, place, size, _, rng = wearer
    tip = shape[14] + rng.normal((0, 0.03, -0.2), (0.2, 0.1, 0.05))
    held = rng.random() < 0.35
    root = tip + rng.normal((0, 1.2, -0.3), 0.4) if held else shape[rng.choice([234, 454])] * 1.1
    radii = (
        rng.uniform(0.17, 0.33) * np.ones(2) if held else rng.uniform((0.08, 0.06), (0.26, 0.19))
    )
    tip, root = place(np.array([tip, root]))
    hidden = polygon(tip[:2] + size * oval(radii))
    stroke(hidden, np.array([tip, root]), 1, size * (radii[0] if held else rng.uniform(0.02, 0.1)))
    hidden = blurred(hidden, 0.7)
    paint(image, _material(rng, rng.choice([rng.uniform(8, 45), rng.uniform(8, 200)])), hidden)
    return (2 * blurred(hidden, 2) - 0.4).clip(0, 1)


# One of each group at most, by its chance, and in this order
_WARDROBE = (
    {fringe: 0.07},
    {mask: 0.11, microphone: 0.05},
    {glasses: 0.09, sunglasses: 0.08, headset: 0.04},
)


def dress(wearer: Wearer, odds: float) -> np.ndarray:
    """Put on a random outfit, with each thing's chance multiplied by `odds`."""
    hidden = np.zeros_like(wearer.image)
    for group in _WARDROBE:
        draw = wearer.rng.random()
        for wear, chance in group.items():
            if (draw := draw - odds * chance) < 0:
                hidden = np.maximum(hidden, wear(wearer))
                break
    return hidden
