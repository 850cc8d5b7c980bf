"""The convolutional finder of the shipped face model. It sees eyes about 25 pixels apart."""

import cmath
import math

import cv2
import numpy as np

from livetrack.detector.finder import Finder, Proposal, Tile
from livetrack.detector.network import Network
from livetrack.shape.crop import shrink
from livetrack.shape.similarity import resampling

STRIDE = 16
SIDE = 42.0  # a face's size in a tile, when the network gives a log size of 0
# The network sees the logarithm of grey, which makes a face in the dark look like one in the light.
BRIGHTNESS = np.log(np.arange(256, dtype=np.float32) + 12) - 4.5
_CRAMPED = 80
_MIN_LOGIT = -1.3
_MAX_PER_TILE = 32


class NetworkFinder(Finder):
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
