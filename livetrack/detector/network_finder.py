"""The convolutional finder of the shipped face model. It sees eyes about 25 pixels apart."""

import cmath
import math
from collections.abc import Mapping

import cv2
import numpy as np

from livetrack.detector.finder import Finder, Proposal, Tile
from livetrack.detector.network import Network
from livetrack.shape.crop import shrink
from livetrack.shape.similarity import resampling

STRIDE = 16
SIDE = 42.0  # a face's size in a tile, when the network gives a log size of 0
_CRAMPED = 80
_MIN_LOGIT = -1.3
_MAX_PER_TILE = 32


class NetworkFinder(Finder):
    """Proposes faces at any roll."""

    least_side = 28.0

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._network, self._levels = Network(arrays["finder"]), arrays["finder_levels"]

    def scan(self, image: np.ndarray, tile: Tile) -> list[Proposal]:
        small = shrink(image[tile.y0 : tile.y1, tile.x0 : tile.x1], tile.step)
        # A face that fills the picture needs room round it.
        margin = STRIDE if min(small.shape) < _CRAMPED else 0
        below, beside = (margin + -length % STRIDE for length in small.shape)
        padded = cv2.copyMakeBorder(small, margin, below, margin, beside, cv2.BORDER_REPLICATE)
        cells = self._cells(cv2.LUT(padded, self._levels))
        rows, columns = np.nonzero(cells[..., 0] > _MIN_LOGIT)
        to_tile = resampling(STRIDE, -margin * (1 + 1j))
        to_frame = resampling(tile.step, complex(tile.x0, tile.y0)).after(to_tile)
        hits = zip(cells[rows, columns].tolist(), columns.tolist(), rows.tolist(), strict=True)
        return [
            Proposal(
                1 / (1 + math.exp(-logit)),
                to_frame.linear * complex(column + dx, row + dy) + to_frame.shift,
                tile.step * SIDE * cmath.exp(complex(log_size, math.atan2(sin, cos))),
            )
            for (logit, dx, dy, log_size, cos, sin), column, row in sorted(hits)[-_MAX_PER_TILE:]
        ]

    def _cells(self, levels: np.ndarray) -> np.ndarray:
        """(rows, columns, 6): a logit, the offset in cells, the log size, cos roll, sin roll."""
        return self._network(levels[None], ["cells"])[0][0]
