"""A source that needs no camera: a portrait that sways, smiles, speaks and blinks.

portrait.jpg shows Grace Hopper. It is a U.S. Navy photograph by James S. Davis, in the public
domain, as shipped in matplotlib's sample data.
"""

import itertools
import math
from pathlib import Path

import cv2
import numpy as np

from livetrack.capture.files import DEFAULT_FPS, read_picture
from livetrack.capture.source import TimedFrames

_SIZE = (640, 480)
_FACE = np.s_[110:380, 160:370]
_NOSE = (265.0, 230.0)
_LIPS = (265.0, 277.0)
_EYES = ((222.0, 190.0), (305.0, 187.0))
_BROWS = ((224.0, 166.0), (305.0, 162.0))
_INSIDE_MOUTH = np.array([28, 22, 58], np.float32)
_JAW_DROP = 24  # pixels
_CYCLE = 10.0  # seconds


class Puppet:
    def __init__(self) -> None:
        self._portrait = read_picture(Path(__file__).with_name("portrait.jpg"))
        self._y, self._x = np.mgrid[_FACE].astype(np.float32)
        left, right = self._bump(222, 276, 21, 22), self._bump(309, 274, 21, 22)
        self._smile = (14 * (right - left), -14 * (left + right))
        self._corners = left + right
        self._brows = -11 * (self._bump(226, 161, 30, 11) + self._bump(303, 157, 30, 11))
        # Her own brows hardly show, so they are pencilled in.
        for x, y in _BROWS:
            arch = np.exp(
                -(((self._x - x) / 25) ** 4) - ((self._y - y - (self._x - x) ** 2 / 110) / 4) ** 2
            )
            self._portrait[_FACE] = self._portrait[_FACE] * (1 - 0.55 * arch[..., None])
        self._lids = sum(self._bump(x, y + 3, 13, 6) for x, y in _EYES)
        self._jaw = _JAW_DROP * self._bump(_LIPS[0], 305, 27, 34)

    def _bump(self, x: float, y: float, width: float, height: float) -> np.ndarray:
        return np.exp(-0.5 * ((self._x - x) / width) ** 2 - 0.5 * ((self._y - y) / height) ** 2)

    def pose(
        self, smile: float = 0, jaw: float = 0, brows: float = 0, blink: float = 0
    ) -> np.ndarray:
        lowered = self._y - 0.45 * jaw * _JAW_DROP * self._corners  # the corners follow the jaw
        below_lips = lowered - _LIPS[1]
        parting = jaw * _JAW_DROP * np.maximum(1 - ((self._x - _LIPS[0]) / 34) ** 2, 0)
        drop = np.clip(
            below_lips, 0, np.where(below_lips < _JAW_DROP + 2, parting, jaw * self._jaw)
        )
        x = self._x - smile * self._smile[0]
        y = lowered - smile * self._smile[1] - brows * self._brows - blink * 12 * self._lids - drop
        face = cv2.remap(self._portrait, x.astype("f4"), y.astype("f4"), cv2.INTER_LINEAR)
        inside = (np.clip(below_lips, 0, 1) * np.clip(parting - below_lips, 0, 1))[..., None]
        picture = self._portrait.copy()
        picture[_FACE] = face + inside * (_INSIDE_MOUTH - face)
        return picture


def _pulse(t: float, start: float, length: float, ramp: float) -> float:
    """Rises smoothly from 0 to 1 and falls again."""
    level = min(max(min(t - start, start + length - t) / ramp, 0), 1)
    return level * level * (3 - 2 * level)


def read_demo() -> TimedFrames:
    puppet = Puppet()
    for number in itertools.count():
        t = number / DEFAULT_FPS
        beat = t % _CYCLE
        picture = puppet.pose(
            smile=_pulse(beat, 1.5, 2.0, 0.5),
            jaw=_pulse(beat, 4.5, 1.6, 0.4),
            brows=_pulse(beat, 8.0, 1.4, 0.3),
            blink=_pulse(t % (_CYCLE / 3), 0.7, 0.3, 0.1),
        )
        motion: np.ndarray = cv2.getRotationMatrix2D(
            _NOSE, 7 * math.sin(0.9 * t), 1 + 0.07 * math.sin(0.5 * t)
        )
        motion[:, 2] += (55 + 45 * math.sin(0.7 * t), 10 * math.sin(1.1 * t))
        yield cv2.warpAffine(picture, motion, _SIZE, borderMode=cv2.BORDER_REFLECT), t
