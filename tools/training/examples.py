"""Labelled pictures, kept on disk so that two trainings can share their memory."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from livetrack.shape.similarity import as_complex
from tools.training.markup import MESH
from tools.training.photographs import WORK

REAL, DRAWN = WORK / "real", WORK / "drawn"
ANIMALS, SPRITES = WORK / "animals.npy", WORK / "sprites.npy"


class Examples(NamedTuple):
    pictures: np.ndarray  # (n, SIDE, SIDE) uint8
    points: np.ndarray  # (n, 546, 3) in pixels; NaN where unknown
    visible: np.ndarray  # (n, 546)
    gaze: np.ndarray  # (n, 3); NaN where unknown
    trust: np.ndarray  # (n,) the weight of `visible` in the loss
    odds: np.ndarray  # (n,) of being drawn

    def landmarks(self, number: int) -> np.ndarray:
        """iBUG's 68, as complex numbers."""
        return as_complex(self.points[number, :MESH, :2])

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, array in self._asdict().items():
            np.save(folder / name, array)


def load(folder: Path) -> Examples:
    return Examples(*(np.asarray(np.load(folder / f"{n}.npy", "r")) for n in Examples._fields))


def mixture(real_share: float) -> list[tuple[Examples, float]]:
    """The photographs and each batch of renders, with its share of the training."""
    drawn = [load(folder) for folder in sorted(DRAWN.iterdir())]
    each = (1 - real_share) / sum(len(batch.odds) for batch in drawn)
    return [(load(REAL), real_share), *((batch, each * len(batch.odds)) for batch in drawn)]


class Lottery:
    """Draws examples from a mixture, by their odds."""

    def __init__(self, shares: list[tuple[Examples, float]]) -> None:
        self._tickets = [(each, n) for each, _ in shares for n in range(len(each.odds))]
        self._ladder = np.cumsum(np.concatenate([s * e.odds / e.odds.sum() for e, s in shares]))

    def draw(self, rng: np.random.Generator) -> tuple[Examples, int]:
        return self._tickets[int(self._ladder.searchsorted(rng.random() * self._ladder[-1]))]
