"""Train the finder on faces of every size and roll, pasted into scenes that hold none."""

import argparse
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from livetrack.detector.network_finder import BRIGHTNESS, SIDE, STRIDE
from livetrack.shape.similarity import Similarity
from tools import data
from tools.training import degrade, faces, loop
from tools.training.crops import MIDDLE
from tools.training.faces import CROP, Example
from tools.training.networks import Finder

CHECKPOINT = data.BUILD / "finder.pt"
SIZE = 128
SIDES = (22, 80)  # more than an octave, so two pyramid levels see most faces
_AXIS = (np.arange(SIZE // STRIDE) + 0.5) * STRIDE - 0.5
CELLS = _AXIS + 1j * _AXIS[:, None]
PIXELS = (np.arange(SIZE) + 1j * np.arange(SIZE)[:, None]).astype(np.complex64)


class SceneSampler:
    def __init__(self, labels: Path, seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self._clutter = degrade.Clutter()
        self._portraits = [self._prepare(e) for e in faces.annotated(held_out=False)]
        self._tight = [self._prepare(e) for e in faces.model_labelled(labels)]
        self._false = [self._prepare(e) for e in faces.false_faces()]

    def _prepare(self, example: Example) -> tuple[np.ndarray, Similarity]:
        frame = faces.reference().onto(example.shape)
        grey = cv2.pyrDown(degrade.to_grey(example.image, self._rng))
        return grey, Similarity(frame.linear / 2, frame.shift / 2)

    def batch(self, count: int) -> list[Tensor]:
        """Pictures, the five targets of each cell, and how much each cell's score counts."""
        scenes = [self._scene() for _ in range(count)]
        return [torch.from_numpy(np.array(field, "f4")) for field in zip(*scenes, strict=True)]

    def _scene(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        rng = self._rng
        picture = self._clutter.scene(SIZE, rng, zoom=(0.4, 2.0))
        targets, counts = np.zeros((5, *CELLS.shape)), np.ones(CELLS.shape)
        placed: list[tuple[complex, float]] = []
        for _ in range(rng.choice(5, p=(0.15, 0.1, 0.2, 0.25, 0.3))):
            side = np.exp(rng.uniform(*np.log(SIDES)))
            at = complex(*rng.uniform(2, SIZE - 2, 2))
            if any(abs(at - other) < 0.75 * (side + other_side) for other, other_side in placed):
                continue
            roll = np.clip(rng.normal(0, 0.2 if rng.random() < 0.6 else 0.55), -1.05, 1.05)
            picture, is_face = self._paste(picture, at, side * np.exp(1j * roll), first=not placed)
            placed.append((at, side))
            if is_face:
                offset = (at - CELLS) / STRIDE
                inside = np.maximum(abs(offset.real), abs(offset.imag)) < 0.62
                counts[(abs(at - CELLS) < max(0.4 * side, 17)) & ~inside] = 0
                wanted = (1, offset.real, offset.imag, np.log(side / SIDE), roll)
                targets[:, inside] = np.stack(np.broadcast_arrays(*wanted))[:, inside]
        if rng.random() < 0.35:
            at, side = placed[0] if placed and rng.random() < 0.6 else (SIZE / 2 * (1 + 1j), 90)
            at += side * complex(*rng.normal((0, 0.2), 0.25))
            picture = self._clutter.cover(picture, at, side * rng.uniform(0.3, 0.6), rng)[0]
        picture = degrade.through_camera(degrade.relight(picture, rng), rng, blur=0.6)
        return BRIGHTNESS[picture], targets, counts

    def _paste(
        self, picture: np.ndarray, at: complex, extent: complex, first: bool
    ) -> tuple[np.ndarray, bool]:
        rng = self._rng
        portrait = rng.random() < (0.4 if first else 0.15)
        pool = self._portraits if portrait else self._tight
        source, frame = pool[rng.integers(len(pool))]
        is_face = rng.random() < 0.75
        # The same soft edge goes round other things too, or the edge would be the clue.
        if not is_face and self._false and rng.random() < 0.6:
            source, frame = self._false[rng.integers(len(self._false))]
        elif not is_face:
            source = self._clutter.scene(len(source), rng, zoom=(0.5, 12))
        linear = frame.linear * CROP / extent
        matrix = Similarity(linear, frame.linear * MIDDLE + frame.shift - linear * at).matrix()
        if rng.random() < 0.5:
            matrix[:, :2] = matrix[:, :2] @ _reflection(extent)
            matrix[:, 2] += _as_vector(linear * at) - matrix[:, :2] @ _as_vector(at)
        if abs(linear) > 1.5:
            source = cv2.GaussianBlur(source, (0, 0), 0.4 * abs(linear))
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        face = cv2.warpAffine(source, matrix, (SIZE, SIZE), None, flags, cv2.BORDER_REPLICATE)
        face = cv2.convertScaleAbs(face, alpha=rng.uniform(0.45, 1.15))
        wide = portrait or (first and rng.random() < 0.3)
        radius = abs(extent) * (rng.uniform(0.7, 1.0) if wide else rng.uniform(0.45, 0.62))
        away = (PIXELS - at) * (abs(extent) / extent)
        squareness = rng.uniform(0, 1)
        distance = (1 - squareness) * np.abs(away) + squareness * np.maximum(
            abs(away.real), abs(away.imag)
        )
        alpha = np.clip((float(radius) - distance) / rng.uniform(2, 9) + 0.5, 0, 1).astype("f4")
        return degrade.blend(picture, face, alpha), is_face


def _as_vector(z: complex) -> np.ndarray:
    return np.array([z.real, z.imag])


def _reflection(across: complex) -> np.ndarray:
    """Reverses the direction `across`."""
    unit = _as_vector(across / abs(across))
    return np.eye(2) - 2 * np.outer(unit, unit)


def finder_loss(network: torch.nn.Module, batch: list[Tensor]) -> Tensor:
    pictures, targets, counts = batch
    found, is_face = network(pictures), targets[:, 0]
    entropy = F.binary_cross_entropy_with_logits(found[:, 0], is_face, reduction="none")
    focus = (found[:, 0].sigmoid() - is_face).abs()  # most cells are easy background
    placement = (found[:, 1:] - targets[:, 1:]).abs().sum(1) * is_face
    return (entropy * focus * counts + placement).sum() / is_face.sum().clamp(min=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, help="FairFace's model-made labels")
    parser.add_argument("--steps", type=int, required=True, help="the step to stop at")
    options = parser.parse_args()
    torch.manual_seed(0)
    network, sampler = Finder(), SceneSampler(options.labels, seed=options.steps)
    fixed = sampler.batch(256)
    loop.train(
        network,
        loop.scratch_optimisers(network),
        lambda: finder_loss(network, sampler.batch(32)),
        lambda averaged: f"on fixed scenes {finder_loss(averaged, fixed):.3f}",
        CHECKPOINT,
        options.steps,
        cooling_steps=8000,
    )


if __name__ == "__main__":
    main()
