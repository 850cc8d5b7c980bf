"""Batches of augmented face crops for the landmark networks."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from livetrack.shape import ibug
from livetrack.shape.similarity import Similarity, as_points
from tools import data
from tools.training import degrade, faces
from tools.training.deform import RandomWarp, close_eyes, open_mouth
from tools.training.faces import CROP, Example, reference

MIDDLE = (CROP - 1) / 2 * (1 + 1j)


class Sample(NamedTuple):
    image: np.ndarray
    points: np.ndarray  # (68, 2), in pixels of a CROP-sized picture whatever the image's size
    visible: np.ndarray
    labelled: bool
    present: bool


def _about_middle(zoom: float, roll: float, shift: complex) -> Similarity:
    linear = complex(np.exp(zoom + 1j * roll))
    return Similarity(linear, MIDDLE * (1 - linear) + CROP * shift)


class CropSampler:
    def __init__(
        self, labels: Path, size: int, annotated_share: float, negative_share: float, seed: int
    ) -> None:
        self._rng = np.random.default_rng(seed)
        self._size, self._negative_share = size, negative_share
        annotated, distilled = faces.annotated(held_out=False), faces.model_labelled(labels)
        self._examples = annotated + distilled
        self._odds = np.concatenate(
            [
                annotated_share * faces.rarity_weights(annotated),
                (1 - annotated_share) * faces.rarity_weights(distilled),
            ]
        )
        self._clutter = degrade.Clutter()
        self._false_faces = faces.false_faces()
        self._warp = RandomWarp(size)

    def batch(self, count: int) -> list[np.ndarray]:
        """Each field of Sample, stacked, as float32."""
        picks = self._rng.choice(len(self._examples), count, p=self._odds)
        samples = [self._sample(self._examples[pick]) for pick in picks]
        return [np.array(field, dtype="f4") for field in zip(*samples, strict=True)]

    def _sample(self, example: Example) -> Sample:
        rng = self._rng
        if rng.random() < self._negative_share:
            blank = np.zeros((ibug.POINTS, 2))
            return Sample(
                self._photograph(self._not_a_face(example)), blank, blank[:, 0], False, False
            )
        if example.labelled and rng.random() < 0.1:
            example = close_eyes(example, rng)
        # A tracked face is well framed; one just found, or moving fast, is not.
        spread = (0.05, 0.09, 0.025) if rng.random() < 0.78 else (0.14, 0.33, 0.075)
        zoom, roll, x, y = rng.normal(0, (*spread, spread[2]))
        grey, shape = self._cut(example, _about_middle(zoom, roll, complex(x, y)))
        grey, visible = self._hide_part(grey, shape)
        present = bool(visible[ibug.INNER].mean() > 0.25)  # or a bare hand would count as a face
        labelled = present and example.labelled
        return Sample(self._photograph(grey), as_points(shape), visible, labelled, present)

    def _cut(self, example: Example, misplacement: Similarity) -> tuple[np.ndarray, np.ndarray]:
        rng = self._rng
        image, shape = example.image, example.shape
        frame = reference().onto(shape)
        field, carry = self._warp.draw(rng)
        field, shape = misplacement.apply(field), frame.undo(shape)
        if rng.random() < 0.2:
            field, shape = open_mouth(field, shape, rng)
        source, moved = frame.apply(field), carry(misplacement.undo(shape))
        if abs(frame.linear) * CROP / self._size > rng.uniform(1.3, 2.3):
            image, source = cv2.pyrDown(image), source / 2
        source = as_points(source).astype("f4")
        crop = cv2.remap(image, source, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        if rng.random() < 0.5:
            crop, moved = cv2.flip(crop, 1), data.mirrored(moved, CROP)
        return degrade.to_grey(crop, rng), moved

    def _hide_part(self, grey: np.ndarray, shape: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rng, size = self._rng, self._size
        kind = rng.random()
        hidden = np.zeros(grey.shape, "f4")
        if kind < 0.14:
            at = complex(*rng.uniform(0.1, (0.9, 1.0)) * size)
            grey, hidden = self._clutter.cover(grey, at, rng.uniform(0.3, 0.7) * size, rng)
        elif kind < 0.17:  # the frame's edge, as a replicated border shows it
            turns, edge = int(rng.integers(4)), int(rng.uniform(0.1, 0.5) * size)
            np.rot90(grey, turns)[:edge] = np.rot90(grey, turns)[edge]
            np.rot90(hidden, turns)[:edge] = 1
        x, y = np.clip(np.rint(as_points(shape) * size / CROP), 0, size - 1).astype(int).T
        return grey, 1 - hidden[y, x]

    def _not_a_face(self, example: Example) -> np.ndarray:
        rng, size = self._rng, self._size
        if self._false_faces and rng.random() < 0.6:
            false_face = self._false_faces[rng.integers(len(self._false_faces))]
            zoom, roll, x, y = rng.normal(0, (0.1, 0.2, 0.04, 0.04))
            return self._cut(false_face, _about_middle(zoom, roll, complex(x, y)))[0]
        kind = rng.random()
        if kind < 0.25:  # beside a face: hair, a neck, a shoulder
            shift = rng.uniform(0.55, 0.9) * np.exp(2j * np.pi * rng.random())
            return self._cut(
                example, _about_middle(rng.normal(-0.2, 0.3), rng.normal(0, 0.3), shift)
            )[0]
        if kind < 0.5:  # a part of one
            shift = complex(*rng.normal(0, 0.2, 2))
            return self._cut(
                example, _about_middle(rng.uniform(-2.0, -0.9), rng.normal(0, 0.3), shift)
            )[0]
        grey = self._clutter.scene(size, rng)
        if kind < 0.7:
            grey = self._clutter.cover(grey, size / 2 * (1 + 1j), rng.uniform(0.5, 1) * size, rng)[
                0
            ]
        return grey

    def _photograph(self, grey: np.ndarray) -> np.ndarray:
        if self._rng.random() < 0.62:
            return grey
        return degrade.through_camera(degrade.relight(grey, self._rng), self._rng)
