"""Crops for the face and eye networks, as a tracker would cut them from a poor camera's frames."""

import cmath
from typing import NamedTuple

import cv2
import numpy as np

from livetrack.shape.similarity import Similarity, as_complex, as_points
from tools.training.clutter import SPRITE
from tools.training.degrade import degraded, lay_over
from tools.training.drawing import Rng

_ROUGH = 0.2  # the share of crops that are placed only roughly, as by the finder
_BEND, _STRETCH = 0.012, 0.025  # of the crop's width; they make new faces of the same photographs
_PULL_REACH = (9.0, 4.5)  # crop pixels across, and down
_AT_THE_EDGE, _SMALL = 0.04, 0.1  # shares of crops


class Subject(NamedTuple):
    """What is to be cropped. With no `points`, it is a negative."""

    picture: np.ndarray
    frame: Similarity  # from the crop, about its middle, to the picture
    mirrored: bool
    points: np.ndarray  # (p, 3) in the picture, in the order that the crop shows; NaN if unknown
    visible: np.ndarray  # (p,)
    trust: float  # the weight of `visible`
    gaze: complex = complex(np.nan)  # the x and y of its unit vector
    pulls: tuple[
        tuple[complex, float], ...
    ] = ()  # places in the picture, and crop pixels to lift them


class Crops(NamedTuple):
    pictures: np.ndarray  # (n, h, w) float32
    points: np.ndarray  # (n, p, 3) in the crop; NaN where unknown
    visible: np.ndarray  # (n, p)
    trust: np.ndarray  # (n,)
    gaze: np.ndarray  # (n, 2)


class Cropper:
    """`misplacing` is the spread of zoom, roll and shift: in good crops, and in rough ones."""

    def __init__(
        self,
        size: tuple[int, int],
        misplacing: tuple[tuple[float, float, float], ...],
        sprites: np.ndarray,
        covered: float,
        rng: Rng,
    ) -> None:
        self._size, self._misplacing, self._rng = size, misplacing, rng
        self._sprites, self._covered = sprites, covered
        self._middle = complex(size[0] - 1, size[1] - 1) / 2
        pixels = np.arange(size[0]) + 1j * np.arange(size[1])[:, None] - self._middle
        self._pixels = pixels.ravel().astype("c8")
        self._terms = self._terms_of(pixels.ravel()).astype("f4")

    def _terms_of(self, places: np.ndarray) -> np.ndarray:
        x, y = 2 * places.real / self._size[0], 2 * places.imag / self._size[0]
        return np.column_stack([np.ones(len(x)), x, y, x * x - 0.3, x * y, y * y - 0.3])

    def batch(self, subjects: list[Subject]) -> Crops:
        return Crops(*(np.array(f, "f4") for f in zip(*map(self._crop, subjects), strict=True)))

    def _crop(self, subject: Subject) -> tuple:
        rng, width = self._rng, self._size[0]
        zoom, roll, shift = self._misplacing[rng.random() < _ROUGH]
        noise = as_complex(rng.standard_normal((6, 2)))
        turn = cmath.exp(complex(zoom * noise[0].real, roll * noise[0].imag))
        linear, origin = subject.frame.after(Similarity(turn, width * shift * noise[1]))
        across = linear * (1 + _STRETCH * noise[2].real) * (-1 if subject.mirrored else 1)
        down = 1j * linear * (1 - _STRETCH * noise[2].real)
        bends = linear * _BEND * width * noise[3:]
        warp = np.array([origin, across * width / 2, down * width / 2, *bends])
        to_crop = np.linalg.inv(as_points(np.array([across, down])))
        pulled = np.array([at - origin for at, _ in subject.pulls], complex)
        lifts = np.array([lift for _, lift in subject.pulls])
        centres = as_complex(as_points(pulled) @ to_crop) - 1j * lifts
        warp, terms = np.append(warp, down * lifts), self._terms
        if len(lifts):
            terms = np.hstack([terms, _bumps(self._pixels, centres.astype("c8"))])
        image = self._sampled(subject.picture, terms, warp, abs(linear))

        # The warp is nearly affine, so a few rounds invert it.
        goal, places = as_complex(subject.points[:, :2]), np.zeros(len(subject.points), complex)
        for _ in range(9 if len(lifts) else 4):
            reached = np.hstack([self._terms_of(places), _bumps(places, centres)]) @ warp
            places += as_complex(as_points(goal - reached) @ to_crop)
        places += self._middle
        visible = subject.visible * self._uncovered(image, np.nan_to_num(places))
        points = np.column_stack([places.real, places.imag, subject.points[:, 2] / abs(linear)])
        gaze = abs(linear) * np.array([subject.gaze.real, subject.gaze.imag]) @ to_crop
        return degraded(image, rng), points, visible, subject.trust, gaze

    def _sampled(
        self, picture: np.ndarray, terms: np.ndarray, warp: np.ndarray, step: float
    ) -> np.ndarray:
        """From aliased to soft, since a face of any size may be cut."""
        kind = self._rng.random()
        if kind < _SMALL:
            step *= self._rng.uniform(1.2, 2.6)
        if step > 1.5 and kind < 0.45:
            picture = cv2.resize(picture, None, None, 1 / step, 1 / step, cv2.INTER_LINEAR)
            warp = warp / step
            warp[0] += (1 / step - 1) / 2 * (1 + 1j)
        places = (terms @ as_points(warp).astype("f4")).reshape(*self._size[::-1], 2)
        return cv2.remap(picture, places, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)

    def _uncovered(self, image: np.ndarray, places: np.ndarray) -> np.ndarray | float:
        """Sometimes spoils `image` with a cover or the frame's edge. Returns what is still seen."""
        rng, kind, (width, height) = self._rng, self._rng.random(), self._size
        if kind < self._covered:
            at = self._middle + width * complex(*rng.uniform((-0.45, -0.4), (0.45, 0.55)))
            linear = cmath.rect(
                SPRITE / (width * rng.uniform(0.45, 1.15)), rng.uniform(0, 2 * np.pi)
            )
            to_sprite = Similarity(linear, SPRITE / 2 * (1 + 1j) - linear * at).matrix()
            sprite = self._sprites[rng.integers(len(self._sprites))]
            # A hand is usually about as bright as its owner's face.
            skin = cv2.mean(image[height // 3 : -height // 3, width // 3 : -width // 3])[0]
            gain = rng.uniform(0.7, 1.3) * skin / (cv2.mean(*cv2.split(sprite))[0] + 1)
            hidden = lay_over(image, sprite, to_sprite, gain if rng.random() < 0.6 else 1)
        elif kind < self._covered + _AT_THE_EDGE:
            hidden, quarters = np.zeros(image.shape, "f4"), int(rng.integers(4))
            turned = np.rot90(image, quarters)
            edge = int(len(turned) * rng.uniform(0.55, 0.9))
            turned[edge:], np.rot90(hidden, quarters)[edge:] = turned[edge], 1
        else:
            return 1.0
        x, y = np.rint(as_points(places).clip(0, (width - 1, height - 1))).astype(int).T
        return 1 - hidden[y, x]


def _bumps(places: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """(places, centres): how far each pull reaches each complex place."""
    x, y = places.real - centres.real[:, None], places.imag - centres.imag[:, None]
    return np.exp(-0.5 * (np.square(x / _PULL_REACH[0]) + np.square(y / _PULL_REACH[1]))).T
