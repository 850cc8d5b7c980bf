"""Gives a shape another expression."""

from collections.abc import Mapping

import numpy as np

from tools.training.drawing import Rng
from tools.training.markup import EYES, LIPS, SKIN_VERTICES

_NOT_DRAWN = ("eyeLook", "eyeBlink", "mouthClose", "jawForward", "mouthRoll")
_BROWS_UP = ["browInnerUp_L", "browInnerUp_R", "browOuterUp_L", "browOuterUp_R"]
_COMMON = ((0.16, ["jawOpen"]), (0.07, ["mouthPucker"]), (0.05, ["mouthFunnel"]), (0.12, _BROWS_UP))


def express(
    shape: np.ndarray, blendshapes: Mapping[str, np.ndarray], gaze_down: float, rng: Rng
) -> np.ndarray:
    """A few blendshapes are added, often on one side only. The lids follow a gaze, in radians."""
    shape = shape.copy()
    weights = _some_weights([name for name in blendshapes if not name.startswith(_NOT_DRAWN)], rng)
    if "jawOpen" in weights:
        weights["jawOpen"] *= np.clip(1 - 3 * (shape[14, 1] - shape[13, 1]), 0, 1)
    for name, weight in weights.items():
        shape[:SKIN_VERTICES] += weight * blendshapes[name]

    kind = rng.random()
    shut = np.full(2, min(1, rng.uniform(0.3, 1.5)) if kind < 0.1 else 0.9 * gaze_down)
    if kind > 0.92:
        shut[rng.integers(2)] = min(1, rng.uniform(0.6, 1.6))
    for (upper, lower), side, amount in zip(EYES, "RL", shut, strict=True):
        blink, gaps = blendshapes[f"eyeBlink_{side}"], (shape[lower] - shape[upper])[:, 1]
        shape[:SKIN_VERTICES] += (
            blink * amount * gaps[4] / (blink[upper[4], 1] - blink[lower[4], 1])
        )
        shape[upper, 1] = shape[lower, 1] - gaps.clip(0) * (1 - amount)

    crossed = (shape[LIPS[0], 1] - shape[LIPS[1], 1]).clip(0) / 2
    shape[LIPS[0], 1] -= crossed
    shape[LIPS[1], 1] += crossed
    return shape


def _some_weights(names: list[str], rng: Rng) -> dict[str, float]:
    weights = {}
    for name in rng.choice(names, rng.choice(5, p=[0.25, 0.25, 0.25, 0.15, 0.1])):
        weights[name] = rng.uniform(0.2, 0.9)
        if name.endswith(("_L", "_R")) and rng.random() < 0.6:
            weights[name[:-1] + ("R" if name.endswith("L") else "L")] = weights[name]
    for chance, group in _COMMON:
        if rng.random() < chance:
            weights |= dict.fromkeys(group, rng.uniform(0.15, 1.0))
    return weights
