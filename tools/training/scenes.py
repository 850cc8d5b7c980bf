"""The finder's examples: heads of every size and roll, pasted into scenes that hold none."""

import cmath

import cv2
import numpy as np

from livetrack.detector.network_finder import SIDE, STRIDE
from livetrack.shape.crop import cut
from livetrack.shape.similarity import Similarity, SolidReference
from tools.training.clutter import SPRITE, Clutter
from tools.training.degrade import degraded, lay_over
from tools.training.drawing import Rng, blurred, oval, to_bytes
from tools.training.examples import Lottery
from tools.training.photographs import CROP

SIZE = 128  # of a scene
SIDES = (23, 80)  # of its faces' crops: more than an octave, so two pyramid levels see most faces
TARGETS = 6

_BUST, _FACE = 128, 68  # the side of a bust, and of the face's crop in its middle
_TO_FACE = Similarity(CROP / _FACE, ((CROP - 1) / 2 - (_BUST - 1) / 2 * CROP / _FACE) * (1 + 1j))
_AXIS = (np.arange(SIZE // STRIDE) + 0.5) * STRIDE - 0.5
_CELLS = _AXIS + 1j * _AXIS[:, None]
_Y, _X = np.abs(np.indices((_BUST, _BUST), "f4") - (_BUST - 1) / 2) / _FACE


def bust(picture: np.ndarray, frame: Similarity, things: Clutter, rng: Rng) -> np.ndarray:
    """Grey and alpha of the face in `frame`.

    The photographs are cut close to the face, so hair, a neck and shoulders are drawn round some.
    """
    grey, kind = cut(picture, frame.after(_TO_FACE), _BUST), rng.random()
    if kind < 0.15:  # the photograph's own sharp edge
        inside = np.pad(np.full_like(picture[2:-2, 2:-2], 255), 2)
        return np.dstack([grey, cut(inside, frame.after(_TO_FACE), _BUST)])
    squareness, radius = rng.random(), rng.uniform(0.43, 0.6 if kind < 0.92 else 0.85)
    distance = (1 - squareness) * np.hypot(_X, 0.92 * _Y) + squareness * np.maximum(_X, 0.92 * _Y)
    alpha = ((radius - distance) / rng.uniform(0.03, 0.16) + 0.5).clip(0, 1)
    if kind > 0.7:
        return np.dstack([grey, to_bytes(255 * alpha)])
    skin, texture = np.median(grey[52:84:3, 48:80:3]), things.patch(_BUST, rng) / 128
    body, outline = np.zeros((2, _BUST, _BUST), "f4")
    lean = rng.normal(0, 0.12)
    for middle, radii, shade in (
        ((lean, rng.uniform(1.05, 1.35)), rng.uniform((0.8, 0.5), (1.3, 0.6)), rng.uniform(5, 220)),
        (
            (lean, rng.uniform(-0.25, 0)),
            rng.uniform((0.42, 0.5), (0.68, 0.7)),
            200 * rng.random() ** 2,
        ),
        ((lean / 2, 0.45), rng.uniform((0.22, 0.3), (0.33, 0.5)), skin * rng.uniform(0.5, 1)),
    ):
        corners = [np.rint((oval(radii, 0.8) + middle) * _FACE + _BUST / 2).astype(np.int32)]
        cv2.fillPoly(body, corners, float(shade))
        cv2.fillPoly(outline, corners, 1.0)
    body = blurred(body * (1 + rng.uniform(0, 0.6) * (texture - 1)), 1)
    fading = (8 * (0.93 - np.maximum(_X, _Y))).clip(0, 1)
    opacity = np.maximum(blurred(outline, 1) * fading, alpha)
    return to_bytes(np.dstack([body + alpha * (grey - body), 255 * opacity]))


class SceneSampler:
    """`false_faces` are pictures like those of the faces, and framed as the mean one is."""

    def __init__(
        self,
        faces: Lottery,
        false_faces: np.ndarray,
        reference: SolidReference,
        things: Clutter,
        sprites: np.ndarray,
        rng: Rng,
    ) -> None:
        self._faces, self._false_faces, self._reference = faces, false_faces, reference
        self._things, self._sprites, self._rng = things, sprites, rng
        self._busts: list[tuple[np.ndarray, bool]] = []

    def batch(self, count: int) -> list[np.ndarray]:
        """Grey pictures, the targets of each cell, and how much each cell's score counts."""
        # A bust costs as much to make as a scene, so each is used a few times.
        fresh = [self._bust() for _ in range(count // 3 if self._busts else 20 * count)]
        self._busts = fresh + self._busts[:4000]
        return list(map(np.array, zip(*(self._scene() for _ in range(count)), strict=True)))

    def _bust(self) -> tuple[np.ndarray, bool]:
        """The same edges and bodies go round other things too, or they would be the clue."""
        rng, kind = self._rng, self._rng.random()
        examples, number = self._faces.draw(rng)
        picture, frame = examples.pictures[number], self._reference.onto(examples.landmarks(number))
        if kind < 0.22:
            picture = self._things.scene(len(picture), rng)
        elif kind < 0.28:
            picture = self._false_faces[rng.integers(len(self._false_faces))]
            frame = Similarity(2.1, ((len(picture) - 1) - 2.1 * (CROP - 1)) / 2 * (1 + 1j))
        elif kind < 0.33:  # a part of a face
            frame = frame.after(
                Similarity(rng.uniform(0.15, 0.35), complex(*rng.uniform(0, 70, 2)))
            )
        made = bust(picture, frame, self._things, rng)
        return cv2.flip(made, 1) if rng.random() < 0.5 else made, kind >= 0.33

    def _scene(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        rng = self._rng
        picture = self._things.patch(SIZE, rng)
        if rng.random() < 0.12:  # a plain wall
            picture = cv2.convertScaleAbs(picture, None, rng.uniform(0, 0.1), rng.uniform(10, 230))
        targets, counts = np.zeros((TARGETS, *_CELLS.shape), "f4"), np.ones(_CELLS.shape, "f4")
        heads: list[tuple[complex, float]] = []
        for _ in range(rng.integers(2, 14) * (rng.random() < 0.9)):
            side = SIDES[0] * (SIDES[1] / SIDES[0]) ** rng.random()
            at = complex(*rng.uniform(2, SIZE - 2, 2))
            if all(abs(at - other) > 0.66 * (side + size) for other, size in heads):
                heads.append((at, side))
        for at, side in sorted(heads, key=lambda head: -head[1]):
            kind = rng.random()
            roll = rng.normal(0, 0.25) if kind < 0.4 else rng.uniform(-np.pi, np.pi)
            head, is_face = self._busts[rng.integers(len(self._busts))]
            self._paste(picture, head, at, cmath.rect(side / _FACE, roll), rng.uniform(0.5, 1.2))
            if is_face:
                _mark(targets, counts, at, side, roll)
        if rng.random() < 0.35:
            at, side = heads[0] if heads and rng.random() < 0.7 else (SIZE / 2 * (1 + 1j), 90)
            at += side * complex(*rng.normal(0, 0.3, 2))
            linear = cmath.rect(side * rng.uniform(0.4, 0.9) / SPRITE, rng.uniform(0, 2 * np.pi))
            sprite = self._sprites[rng.integers(len(self._sprites))]
            self._paste(picture, sprite, at, linear, rng.uniform(0.4, 1.2))
        return degraded(picture, rng, blur=0.6), targets, counts

    @staticmethod
    def _paste(
        picture: np.ndarray, sprite: np.ndarray, at: complex, linear: complex, gain: float
    ) -> None:
        if abs(linear) < 0.55:
            sprite, linear = cv2.resize(sprite, None, None, 0.5, 0.5), 2 * linear
        reach = 0.55 * len(sprite) * abs(linear)
        x, y = (min(max(int(middle - reach), 0), SIZE - 1) for middle in (at.real, at.imag))
        region = picture[y : max(int(at.imag + reach), y) + 1, x : max(int(at.real + reach), x) + 1]
        middle = (len(sprite) - 1) / 2 * (1 + 1j)
        to_sprite = Similarity(1 / linear, middle + (complex(x, y) - at) / linear)
        lay_over(region, sprite, to_sprite.matrix(), gain)


def _mark(targets: np.ndarray, counts: np.ndarray, at: complex, side: float, roll: float) -> None:
    """The cells that hold a face's middle answer for it. Their neighbours may say anything."""
    offset = (at - _CELLS) / STRIDE
    inside = np.maximum(abs(offset.real), abs(offset.imag)) < 0.65
    counts[(abs(offset) * STRIDE < max(0.4 * side, 17)) & ~inside] = 0
    targets[:, inside] = np.array([1, 0, 0, np.log(side / SIDE), np.cos(roll), np.sin(roll)])[
        :, None
    ]
    targets[1, inside], targets[2, inside] = offset.real[inside], offset.imag[inside]
