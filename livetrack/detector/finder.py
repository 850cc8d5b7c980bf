"""Finds where faces may be, anywhere in a frame, one tile of a pyramid at a time."""

import cmath
import math
from typing import NamedTuple

import cv2
import numpy as np

from livetrack.detector.network import Network
from livetrack.shape.crop import shrink
from livetrack.shape.similarity import resampling

STRIDE = 16
SIDE = 42.0  # a face's size in a tile, when the network gives a log size of 0
# The network sees the logarithm of grey, which makes a face in the dark look like one in the light.
BRIGHTNESS = np.log(np.arange(256, dtype=np.float32) + 12) - 4.5
_LEVEL_RATIO = 2.3
_TILE = (320, 240)
_OVERLAP = 56
_CRAMPED = 80
_MIN_LOGIT = -1.3
_MAX_PER_TILE = 32


class Tile(NamedTuple):
    """Pixels [x0, x1) x [y0, y1) of the frame, to be shrunk by `step`."""

    x0: int
    y0: int
    x1: int
    y1: int
    step: float

    @property
    def cost(self) -> float:
        """Its share of the pixels of a full tile."""
        return (self.x1 - self.x0) * (self.y1 - self.y0) / self.step**2 / math.prod(_TILE)


class Proposal(NamedTuple):
    score: float
    centre: complex
    extent: complex  # the side of the face's crop, turned by its roll

    def overlaps(self, other: "Proposal") -> bool:
        reach = 0.42 * max(abs(self.extent), abs(other.extent))
        return abs(self.centre - other.centre) < reach


def pyramid(width: int, height: int) -> list[list[Tile]]:
    """The tiles of each level, coarsest first. The finest sees eyes about 25 pixels apart."""
    step = min(max(math.sqrt(width * height / math.prod(_TILE)), min(width, height, 96) / 96), 2.3)
    across, down = _TILE if width >= height else _TILE[::-1]
    levels = []
    while min(width, height) / step >= 18:
        levels.append(
            [
                Tile(x0, y0, x1, y1, step)
                for y0, y1 in _spans(height, down, step)
                for x0, x1 in _spans(width, across, step)
            ]
        )
        step *= _LEVEL_RATIO
    return levels[::-1]


def _spans(length: int, tile: int, step: float) -> list[tuple[int, int]]:
    count = max(1, math.ceil((length / step - _OVERLAP) / (1.15 * tile - _OVERLAP)))
    pitch = (length - _OVERLAP * step) / count
    return [(round(i * pitch), round((i + 1) * pitch + _OVERLAP * step)) for i in range(count)]


def distinct(proposals: list[Proposal]) -> list[Proposal]:
    """The best of each group that overlaps, best first."""
    kept: list[Proposal] = []
    for proposal in sorted(proposals, key=lambda p: -p.score):
        if not any(proposal.overlaps(other) for other in kept):
            kept.append(proposal)
    return kept


class Finder:
    def __init__(self, onnx: bytes) -> None:
        self._network = Network(onnx)

    def scan(self, image: np.ndarray, tile: Tile) -> list[Proposal]:
        small = shrink(image[tile.y0 : tile.y1, tile.x0 : tile.x1], tile.step)
        # A face that fills the picture needs room round it.
        margin = STRIDE if min(small.shape) < _CRAMPED else 0
        below, beside = (margin + -length % STRIDE for length in small.shape)
        padded = cv2.copyMakeBorder(small, margin, below, margin, beside, cv2.BORDER_REPLICATE)
        cells = self._network(cv2.LUT(padded, BRIGHTNESS))[0]
        rows, columns = np.nonzero(cells[0] > _MIN_LOGIT)
        to_tile = resampling(STRIDE, -margin * (1 + 1j))
        to_frame = resampling(tile.step, complex(tile.x0, tile.y0)).after(to_tile)
        hits = zip(cells[:, rows, columns].T.tolist(), columns.tolist(), rows.tolist(), strict=True)
        return [
            Proposal(
                1 / (1 + math.exp(-logit)),
                to_frame.linear * complex(column + dx, row + dy) + to_frame.shift,
                tile.step * SIDE * cmath.exp(complex(log_size, roll)),
            )
            for (logit, dx, dy, log_size, roll), column, row in sorted(hits)[-_MAX_PER_TILE:]
        ]

    def scan_all(self, image: np.ndarray) -> list[Proposal]:
        """Best first. The last is the picture itself, since portraits are often cut to the face."""
        height, width = image.shape[:2]
        tiles = [tile for level in pyramid(width, height) for tile in level]
        found = distinct([proposal for tile in tiles for proposal in self.scan(image, tile)])
        return [*found, Proposal(0.0, complex(width - 1, height - 1) / 2, min(width, height))]
