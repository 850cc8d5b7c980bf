"""FairFace's training photographs, with the meshes that `prepare` gave them."""

from collections.abc import Mapping, Sequence
from functools import cache

import cv2
import numpy as np

from livetrack.shape.similarity import SolidReference
from tools import data
from tools.training import markup

WORK = data.BUILD / "training"
PREPARED = WORK / "prepared.npz"
SIDE = 224  # of every training picture
CROP = 96  # the face network's


class Photographs:
    """The first `len(spread)` pictures have a mesh. MediaPipe found none in the others.

    A shape is (478, 3), seen from the front, with its outer eye corners about 1 apart.
    """

    def __init__(self, prepared: Mapping[str, np.ndarray], pictures: Sequence[np.ndarray]) -> None:
        self.pictures = pictures
        self.mean, self.modes = prepared["mean"], prepared["modes"]
        self.codes = prepared["codes"].astype("f4")
        self.turn, self.scale, self.centre = (prepared[k] for k in ("turn", "scale", "centre"))
        self.spread = prepared["spread"]
        """How far each mesh differs from that of the mirrored picture: a sign of a poor label."""
        self.triangles, self.jaw = prepared["triangles"], prepared["rows"]
        self.blendshapes = dict(zip(prepared["kinds"], prepared["blendshapes"], strict=True))
        self.reference = SolidReference(prepared["reference"])
        self.mirror = prepared["mirror"]
        self.yaw = np.degrees(np.arcsin(self.turn[:, 0, 2].clip(-1, 1)))
        self.lip_gap = self._height(14) - self._height(13)
        gaps = [self._height(v[4]) - self._height(u[4]) for u, v in markup.EYES]
        self.lid_gap: np.ndarray = np.mean(gaps, axis=0)
        self.sources = np.flatnonzero((self.spread < 0.04) & (np.abs(self.yaw) < 32))
        """Those that are well labelled and frontal enough to be rendered from."""
        self.by_lip_gap = self.sources[np.argsort(self.lip_gap[self.sources])]

    def _height(self, vertex: int) -> np.ndarray:
        return self.mean[vertex, 1] + self.codes @ self.modes[:, 3 * vertex + 1]

    def shape(self, number: int) -> np.ndarray:
        return self.mean + (self.codes[number] @ self.modes).reshape(-1, 3)

    def placed(self, number: int, shape: np.ndarray) -> np.ndarray:
        """A shape, or any points, in the pixels of that picture."""
        return shape @ self.turn[number].T * self.scale[number] + self.centre[number]

    def points(self, number: int) -> np.ndarray:
        """(546, 3) in the picture."""
        return markup.with_ibug(self.placed(number, self.shape(number)), self.jaw)

    def mirror_of(self, points: np.ndarray) -> np.ndarray:
        """For some of the 546 points, which of them takes each one's place in a mirror."""
        return np.array([points.tolist().index(other) for other in self.mirror[points]])


@cache
def photographs() -> Photographs:
    prepared = dict(np.load(PREPARED))
    paths = (data.DATA / "fairface" / f"{name}.jpg" for name in prepared["names"])
    greys = (data.read(path, cv2.IMREAD_GRAYSCALE) for path in paths)
    size = (SIDE, SIDE)
    return Photographs(prepared, [cv2.resize(g, size, None, 0, 0, cv2.INTER_CUBIC) for g in greys])
