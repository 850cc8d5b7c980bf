"""The finder of a trained model: linear templates of edge orientations, one for each roll."""

import cmath
from collections.abc import Mapping

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from livetrack.detector.features import ORIENTATIONS, expit, oriented
from livetrack.detector.finder import LEVEL_RATIO, Finder, Proposal, Tile
from livetrack.shape.crop import cut, shrink
from livetrack.shape.similarity import resampling

CELL, CELLS = 4, 10  # pixels across a cell, and cells across a template
WINDOW = CELL * CELLS
_SIZES = LEVEL_RATIO ** (np.arange(5) / 5)  # within one level of the pyramid
_MARGIN = 12  # pixels by which a template may overhang the tile
_GLIMPSE = 0.4  # the training pictures match by 1 on average, and their grounds by 0
_LEAST_SCORE = 0.25
_MAX_PER_TILE = 5
_FRAMING_STEPS = 3
_FLAT = 2.0  # grey levels
_BLUR = np.array([0.25, 0.5, 0.25], np.float32)


def cells_of(grey: np.ndarray) -> np.ndarray:
    """(rows, columns, ORIENTATIONS), each cell against the contrast round it."""
    rows, columns = (length // CELL for length in grey.shape)
    whole = grey[: rows * CELL, : columns * CELL]
    strengths = oriented(*(cv2.Sobel(whole, cv2.CV_32F, d, 1 - d, ksize=1) for d in (1, 0)))
    stacked = strengths.reshape(-1, columns * CELL)
    for _ in range(2):
        stacked = cv2.resize(stacked, None, None, 0.5, 0.5)
    cells = np.ascontiguousarray(stacked.reshape(ORIENTATIONS, rows, columns).transpose(1, 2, 0))
    cells = cv2.sepFilter2D(cells, -1, _BLUR, _BLUR)
    contrast = cv2.blur(cells.sum(axis=2), (3, 3)) + 0.3 * _FLAT
    return np.sqrt(cells / contrast[..., None])


def window_of(crop: np.ndarray) -> np.ndarray:
    """The cells of a square crop, as one vector."""
    return cells_of(cv2.resize(crop, (WINDOW, WINDOW), interpolation=cv2.INTER_AREA)).ravel()


class TemplateFinder(Finder):
    """Proposes objects at the rolls that it was trained on."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        templates = arrays["finder_templates"]  # (rolls, CELLS, CELLS, ORIENTATIONS)
        self._rows = templates.transpose(1, 0, 2, 3).reshape(CELLS * len(templates), -1)
        self._constants, self._rolls = arrays["finder_constants"], arrays["finder_rolls"]
        self._framing = arrays["finder_framing"].reshape(CELLS * CELLS * ORIENTATIONS + 1, 5)
        if not np.isfinite(self._framing.sum() + self._rolls.reshape(len(templates)).sum()):
            raise ValueError("the finder's numbers are unsound")
        self.largest_step = float(np.clip(arrays["smallest"] / WINDOW, 0.5, self.largest_step))

    def scan(self, image: np.ndarray, tile: Tile) -> list[Proposal]:
        grey = shrink(image[tile.y0 : tile.y1, tile.x0 : tile.x1], tile.step)
        to_frame = resampling(tile.step, complex(tile.x0, tile.y0))
        proposals = []
        for size in _SIZES[min(grey.shape) >= _SIZES * WINDOW / 2].tolist():
            margins = (_MARGIN, _MARGIN + CELL - 1) * 2
            padded = cv2.copyMakeBorder(shrink(grey, size), *margins, cv2.BORDER_REPLICATE)
            matches = self._matches(cells_of(padded))
            best = matches.max(axis=0)
            peaks = (best > _GLIMPSE) & (best == cv2.dilate(best, np.ones((3, 3))))
            linear, shift = to_frame.after(resampling(size))
            for row, column in np.argwhere(peaks).tolist():
                middle = CELL * complex(column, row) + ((WINDOW - 1) / 2 - _MARGIN) * (1 + 1j)
                roll = self._rolls[matches[:, row, column].argmax()]
                extent = cmath.rect(abs(linear) * WINDOW, roll)
                proposals.append(Proposal(best[row, column], linear * middle + shift, extent))
        proposals.sort(key=lambda proposal: -proposal.score)
        framed = (self._framed(image, proposal) for proposal in proposals[:_MAX_PER_TILE])
        return [proposal for proposal in framed if proposal.score > _LEAST_SCORE]

    def _matches(self, cells: np.ndarray) -> np.ndarray:
        """(rolls, rows, columns): each template's dot product with the window at each place."""
        height, length = len(cells), CELLS * ORIENTATIONS
        strips = sliding_window_view(cells.reshape(height, -1), length, 1)[:, ::ORIENTATIONS]
        by_row = (self._rows @ strips.reshape(-1, length).T).reshape(CELLS, -1, *strips.shape[:2])
        total = sum(by_row[row, :, row : row + height - CELLS + 1] for row in range(CELLS))
        return total + self._constants[:, None, None]

    def _framed(self, image: np.ndarray, proposal: Proposal) -> Proposal:
        """Moved, turned and scaled by regression, and scored where it comes to rest."""
        centre, extent = proposal.centre, proposal.extent
        for _ in range(_FRAMING_STEPS):
            crop = cut(image, Proposal(0, centre, extent).similarity(2 * WINDOW), 2 * WINDOW)
            outputs = window_of(crop) @ self._framing[:-1] + self._framing[-1]
            x, y, zoom, roll, match = outputs.clip(-2, 2).tolist()
            centre, extent = (
                centre + extent * complex(x, y),
                extent * cmath.exp(complex(zoom, roll)),
            )
        return Proposal(float(expit(6 * (match - 0.6))), centre, extent)
