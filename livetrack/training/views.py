"""Turns a few pictures into many crops: moved, bent, relit, covered and put on other grounds."""

import cmath
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from livetrack.shape.crop import cut
from livetrack.shape.similarity import Reference, Similarity, as_points

CROP = 96
MIDDLE = (CROP - 1) / 2 * (1 + 1j)
_AXIS = np.arange(CROP, dtype=np.float32)
_PIXELS = _AXIS + 1j * _AXIS[:, None]
_BEND, _STRETCH = 1.3, 0.04  # crop pixels; the share by which one axis outgrows the other
_COVERED, _OTHER_GROUND = 0.3, 0.3  # the shares of views


class Example(NamedTuple):
    """One object, with its surroundings, at about the scale of a crop."""

    name: str
    image: np.ndarray  # grey
    shape: np.ndarray  # complex; the graph has placed the missing points
    known: np.ndarray  # which points were annotated
    visible: np.ndarray  # which of those are not hidden
    scale: float  # the picture's pixels for each of `image`'s

    def reduced_to(self, points: np.ndarray) -> "Example":
        return self._replace(
            shape=self.shape[points], known=self.known[points], visible=self.visible[points]
        )


class View(NamedTuple):
    crop: np.ndarray
    shape: np.ndarray
    visible: np.ndarray


class Views:
    def __init__(
        self, examples: Sequence[Example], reference: Reference, rng: np.random.Generator
    ) -> None:
        self._examples, self._reference, self._rng = examples, reference, rng
        self._scenes = [dead_leaves(rng) for _ in range(8)]

    def many(self, count: int, misplaced: float, roll: float = 0) -> list[View]:
        """`misplaced` is 1 for crops as rough as the finder's."""
        order = np.resize(self._rng.permutation(len(self._examples)), count).tolist()
        return [self._one(self._examples[number], misplaced, roll) for number in order]

    def clutter(self) -> np.ndarray:
        """A crop without the object: made-up shapes, or a small part of a picture, blown up."""
        rng = self._rng
        if rng.random() < 0.5:
            scene, zoom = self._scenes[rng.integers(len(self._scenes))], rng.uniform(0.3, 1.5)
        else:
            scene, zoom = self._examples[int(rng.integers(len(self._examples)))].image, 0.3
        linear = zoom * cmath.exp(2j * np.pi * rng.random())
        centre = complex(*rng.uniform(0.15, 0.85, 2) * scene.shape[::-1])
        return cut(scene, Similarity(linear, centre - linear * MIDDLE), CROP)

    def _one(self, example: Example, misplaced: float, roll: float) -> View:
        rng = self._rng
        linear = cmath.exp(complex(*rng.normal(0, misplaced * np.array([0.08, 0.12]))) - 1j * roll)
        shift = MIDDLE * (1 - linear) + complex(*rng.normal(0, 3 * misplaced, 2))
        similarity = self._reference.onto(example.shape).after(Similarity(linear, shift))
        knots = rng.normal(0, _BEND, (4, 4, 2)).astype(np.float32)
        bend = cv2.resize(knots, (CROP, CROP), interpolation=cv2.INTER_CUBIC)
        bend += as_points(complex(*rng.normal(0, _STRETCH, 2)) * (_PIXELS - MIDDLE).conj())
        source = similarity.apply(_PIXELS + bend.view(np.complex64)[..., 0])
        crop = cv2.remap(example.image, as_points(source), None, 1, None, cv2.BORDER_REPLICATE)
        shape = unbent = similarity.undo(example.shape)
        for _ in range(4):  # the inverse of the bend, as a fixed point
            at = as_points(shape.astype(np.complex64))[None]
            moves = cv2.remap(bend, at, None, 1, None, cv2.BORDER_REPLICATE)
            shape = unbent - moves.view(np.complex64)[0, :, 0]
        visible = example.visible
        if rng.random() < _OTHER_GROUND:
            crop = self._on_other_ground(crop, shape)
        if rng.random() < _COVERED:
            crop, covered = self._covered(crop, shape)
            visible = visible & ~covered
        return View(self._relit(crop), shape, visible)

    def _on_other_ground(self, crop: np.ndarray, shape: np.ndarray) -> np.ndarray:
        hull = cv2.convexHull(np.rint(as_points(shape)).astype(np.int32))
        mask = cv2.fillConvexPoly(np.zeros((CROP, CROP), np.float32), hull, 1)
        cv2.polylines(mask, [hull], True, 1, int(self._rng.integers(2, 14)))
        mask = cv2.blur(mask, (3, 3))
        return cv2.blendLinear(crop, self.clutter(), mask, 1 - mask)

    def _covered(self, crop: np.ndarray, shape: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rng = self._rng
        box = (
            as_points(rng.choice(shape, 1))[0].tolist(),
            rng.uniform(14, 40, 2).tolist(),
            rng.uniform(0, 90),
        )
        mask = np.zeros((CROP, CROP), np.uint8)
        cv2.fillConvexPoly(mask, cv2.boxPoints(box).astype(np.int32), 1)
        cover = self.clutter() if rng.random() < 0.6 else np.uint8(rng.integers(256))
        x, y = np.rint(as_points(shape)).astype(int).clip(0, CROP - 1).T
        return np.where(mask, cover, crop), mask[y, x] > 0

    def _relit(self, crop: np.ndarray) -> np.ndarray:
        rng = self._rng
        light = cv2.resize(rng.normal(1, 0.12, (3, 3)).astype(np.float32), (CROP, CROP))
        lit = (crop * np.float32(1 / 255)) ** np.float32(np.exp(rng.normal(0, 0.25))) * light
        if rng.random() < 0.4:
            lit = cv2.GaussianBlur(lit, (5, 5), rng.uniform(0.4, 1.3))
        noise = np.float32(3 * rng.random() ** 2) * rng.standard_normal(crop.shape, np.float32)
        return np.clip(lit * np.float32(rng.uniform(150, 270)) + noise, 0, 255).astype(np.uint8)


def dead_leaves(rng: np.random.Generator, side: int = 256) -> np.ndarray:
    """Shapes of all sizes, one over another, have the edges and corners of a real scene."""
    scene = np.full((side, side), rng.integers(256), np.uint8)
    middle, contrast = rng.uniform(60, 190), rng.uniform(15, 70)
    for size in np.sort(side / np.sqrt(rng.uniform(1, rng.uniform(20, 900), 300)))[::-1]:
        box = (rng.uniform(0, side, 2).tolist(), (size, size * rng.random()), rng.uniform(0, 180))
        grey = float(np.clip(rng.normal(middle, contrast), 0, 255))
        if rng.random() < 0.5:
            cv2.ellipse(scene, box, grey, -1, cv2.LINE_AA)
        else:
            cv2.fillConvexPoly(scene, cv2.boxPoints(box).astype(np.int32), grey, cv2.LINE_AA)
    return cv2.GaussianBlur(scene, (3, 3), 0.6)
