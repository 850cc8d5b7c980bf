"""Turns a few pictures into many crops: moved, bent, relit, covered and put on other grounds."""

import cmath
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from livetrack.shape.crop import cut
from livetrack.shape.similarity import Reference, Similarity, as_points
from livetrack.training.grounds import hull_of, scenes, smooth_ground

CROP = 96
MIDDLE = (CROP - 1) / 2 * (1 + 1j)
_AXIS = np.arange(CROP, dtype=np.float32)
_PIXELS = _AXIS + 1j * _AXIS[:, None]
_BEND, _STRETCH = 1.3, 0.04  # crop pixels; the share by which one axis outgrows the other
_COVERED = 0.3  # of the views
_CUT_OUT, _HULL_KEPT = 0.5, 0.3  # the views on another ground, with a cutout and with none
_SMOOTH, _MADE_UP = 0.2, 0.8  # of the clutter; of the rest of it
_LEAST_CONTRAST = 20  # grey levels


class Example(NamedTuple):
    """One object, with its surroundings, at about the scale of a crop."""

    name: str
    image: np.ndarray  # grey
    shape: np.ndarray  # complex; the graph has placed the missing points
    known: np.ndarray  # which points were annotated
    visible: np.ndarray  # which of those are not hidden
    scale: float  # the picture's pixels for each of `image`'s
    cutout: np.ndarray | None = None  # 255 on the object, if it could be told from its ground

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
        self,
        examples: Sequence[Example],
        reference: Reference,
        rng: np.random.Generator,
        held_out: bool = False,
    ) -> None:
        """`held_out` views, for validation, have grounds that training never sees."""
        self._examples, self._reference, self._rng = examples, reference, rng
        self._scenes = scenes(held_out=held_out)

    def many(self, count: int, misplaced: float, roll: float = 0) -> list[View]:
        """`misplaced` is 1 for crops as rough as the finder's."""
        order = np.resize(self._rng.permutation(len(self._examples)), count).tolist()
        return [self._one(self._examples[number], misplaced, roll) for number in order]

    def clutter(self) -> np.ndarray:
        """A crop without the object: a wall, a made-up scene, or a part of a picture, blown up."""
        rng = self._rng
        if rng.random() < _SMOOTH:
            return smooth_ground(rng, CROP)
        if rng.random() < _MADE_UP:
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
        if example.cutout is not None and rng.random() < _CUT_OUT:
            crop = self._on_other_ground(
                crop, cv2.remap(example.cutout, as_points(source), None, 1)
            )
        elif example.cutout is None and rng.random() < _HULL_KEPT:
            crop = self._on_other_ground(crop, hull_of(crop.shape, shape, rng.uniform(1, 7)))
        if rng.random() < _COVERED:
            crop, covered = self._covered(crop, shape)
            visible = visible & ~covered
        return View(self._relit(crop), shape, visible)

    def _on_other_ground(self, crop: np.ndarray, mask: np.ndarray) -> np.ndarray:
        """An object that melts into its ground would teach that a bare table may be a finger."""
        grey = cv2.mean(crop, mask)[0]
        grounds = (self.clutter() for _ in range(5))
        ground = next((g for g in grounds if np.abs(g - grey).mean() > _LEAST_CONTRAST), crop)
        share = cv2.GaussianBlur(mask * np.float32(1 / 255), (3, 3), 0.5)
        return cv2.blendLinear(crop, ground, share, 1 - share)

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
