"""Finds where objects may be, anywhere in a frame, one tile of a pyramid at a time."""

import cmath
import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from livetrack.shape.similarity import Similarity

LEVEL_RATIO = 2.3
_TILE = (320, 240)
_OVERLAP = 56
_MAX_RIVALS = 3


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
    """Where an object may be, in the picture's pixels."""

    score: float
    centre: complex
    extent: complex  # the side of the object's crop, turned by its roll
    rivals: tuple["Proposal", ...] = ()  # less likely framings of the same place

    @classmethod
    def of(cls, similarity: Similarity, size: int) -> "Proposal":
        """What the finder would say of the object in a crop of that size."""
        linear, shift = similarity
        return cls(1.0, shift + linear * (size - 1) / 2 * (1 + 1j), linear * size)

    def similarity(self, size: int) -> Similarity:
        """From the pixels of its crop, at that size, to the picture's."""
        linear = self.extent / size
        return Similarity(linear, self.centre - linear * (size - 1) / 2 * (1 + 1j))

    def overlaps(self, other: "Proposal") -> bool:
        """Whether the two are of the same object."""
        reach = 0.42 * max(abs(self.extent), abs(other.extent))
        return abs(self.centre - other.centre) < reach


def _spans(length: int, tile: int, step: float) -> list[tuple[int, int]]:
    count = max(1, math.ceil((length / step - _OVERLAP) / (1.15 * tile - _OVERLAP)))
    pitch = (length - _OVERLAP * step) / count
    return [(round(i * pitch), round((i + 1) * pitch + _OVERLAP * step)) for i in range(count)]


def distinct(proposals: list[Proposal]) -> list[Proposal]:
    """The best of each group that overlaps, best first. Other sizes and rolls are its rivals."""
    groups: list[list[Proposal]] = []
    for proposal in sorted(proposals, key=lambda p: -p.score):
        group = next((g for g in groups if _is_same_place(proposal, g[0])), None)
        if group is None:
            groups.append([proposal])
        elif len(group) <= _MAX_RIVALS and not any(_is_alike(proposal, p) for p in group):
            group.append(proposal)
    return [best._replace(rivals=tuple(rivals)) for best, *rivals in groups]


def _is_same_place(a: Proposal, b: Proposal) -> bool:
    return a.overlaps(b) and 1 / LEVEL_RATIO < abs(a.extent / b.extent) < LEVEL_RATIO


def _is_alike(a: Proposal, b: Proposal) -> bool:
    """Whether the local detectors would reach the same answer from both."""
    zoom, roll = (change := cmath.log(a.extent / b.extent)).real, change.imag
    return math.hypot(1.6 * zoom, roll, 2.5 * abs((a.centre - b.centre) / b.extent)) < 0.6


class Finder(ABC):
    """Proposes places for the local detectors to check."""

    largest_step = 2.3
    """Of the pyramid's finest level, so it sets the smallest object that is found by default."""
    least_side = 40.0
    """Of the smallest crop that it is sure to propose, in a tile's pixels."""

    @abstractmethod
    def scan(self, image: np.ndarray, tile: Tile) -> list[Proposal]:
        """The proposals in one tile, in the picture's pixels."""

    def pyramid(self, width: int, height: int, smallest: float | None = None) -> list[list[Tile]]:
        """The tiles of each level, coarsest first, to find crops with a side from `smallest` up."""
        if smallest is None:
            step = max(math.sqrt(width * height / math.prod(_TILE)), min(width, height, 96) / 96)
            step = min(step, self.largest_step)
        else:
            # A face may be larger than the picture, which shows only its middle.
            step = min(smallest, max(min(width, height), self.least_side)) / self.least_side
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
            step *= LEVEL_RATIO
        return levels[::-1]

    def scan_all(self, image: np.ndarray, smallest: float | None = None) -> list[Proposal]:
        """Best first. The last is the picture itself, since portraits are often cut to the face."""
        height, width = image.shape[:2]
        tiles = [tile for level in self.pyramid(width, height, smallest) for tile in level]
        found = distinct([proposal for tile in tiles for proposal in self.scan(image, tile)])
        return [*found, Proposal(0.0, complex(width - 1, height - 1) / 2, min(width, height))]
