"""One annotated object, and what the readers of every format share."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np

from livetrack.errors import AnnotationError

MISSING = complex(math.nan, math.nan)
HALF = 0.5 + 0.5j
_BLANKS = {"", "-", "?", "na", "n/a", "#n/a", "nan", "none", "null"}
_FURTHEST = 1e6  # pixels


class Place(NamedTuple):
    file: Path
    line: int
    unit: str = "line"

    def __str__(self) -> str:
        return f"{self.file}, {self.unit} {self.line}"

    def fault(self, cause: str) -> AnnotationError:
        return AnnotationError(f"{self}: {cause}")


class Annotation(NamedTuple):
    place: Place
    picture: str  # as the file names it
    shape: np.ndarray  # complex, as the file gives it; NaN if missing
    hidden: np.ndarray  # covered, though its place is given
    names: tuple[str, ...] = ()  # none where only their order tells the points apart
    listed: bool = False  # the names are the tool's whole list, in the order that the user set
    corner: complex = -HALF  # the picture's top-left corner, in the file's pixels
    relative: bool = False  # in shares of the picture's width and height
    size: tuple[float, float] | None = None  # of the picture when it was annotated
    kind: str = ""
    is_line: bool = False  # drawn as a polygon or a polyline

    def in_pixels(self, image: np.ndarray) -> np.ndarray:
        """With (0, 0) at the centre of the top-left pixel."""
        shape, (height, width) = self.shape, image.shape[:2]
        if self.relative:
            shape = width * shape.real + 1j * height * shape.imag
        zoom = max(width, height) / max(self.size) if self.size else 1
        return zoom * (shape - self.corner) - HALF

    def in_shares(self) -> "Annotation":
        """The same numbers, taken as shares of the picture from its corner."""
        return self._replace(relative=True, corner=0, size=None)

    def fits(self, image: np.ndarray) -> bool:
        """Whether the picture still has the proportions that it had, to within rounding."""
        if self.size is None:
            return True
        now = np.array(image.shape[1::-1])
        zoom = now.max() / max(self.size)
        return bool(np.abs(zoom * np.array(self.size) - now).max() <= 1.5 * max(zoom, 1))


class Point(NamedTuple):
    at: complex
    hidden: bool = False


def number(place: Place, text: object) -> float:
    """NaN for a blank. A decimal comma counts as a point."""
    word = unicodedata.normalize("NFKC", str(text)).strip().replace("\N{MINUS SIGN}", "-")
    if word.casefold() in _BLANKS:
        return math.nan
    try:
        value = float(word.replace(",", "."))
    except ValueError:
        value = math.inf
    if not abs(value) < _FURTHEST:
        raise place.fault(f"{word[:40]!r} is not a coordinate such as 1234.5")
    return value


def position(place: Place, x: object, y: object) -> complex:
    """Tools mark a missing point with blanks, with NaN, as (0, 0) or as (-1, -1)."""
    at = complex(number(place, x), number(place, y))
    if math.isnan(at.real) != math.isnan(at.imag):
        raise place.fault("a point has only one of its two coordinates")
    return MISSING if at in (0, -1 - 1j) else at


def flagged(place: Place, x: object, y: object, flag: object) -> Point:
    """With COCO's visibility. 0: not labelled; 1: labelled, but hidden; 2: visible."""
    seen = number(place, flag)
    return Point(position(place, x, y) if seen > 0 else MISSING, seen == 1)


def picture_size(place: Place, width: object, height: object) -> tuple[float, float] | None:
    size = number(place, width), number(place, height)
    return size if size[0] > 0 and size[1] > 0 else None


def annotation(
    place: Place, picture: str, points: Iterable[Point], names: Iterable[str] = ()
) -> Annotation:
    given = list(points)
    shape = np.array([point.at for point in given], complex)
    hidden = np.array([point.hidden for point in given], bool)
    return Annotation(place, picture, shape, hidden, tuple(name.strip() for name in names))


def lines_of(key: str, text: str) -> Iterator[int]:
    """The line of each JSON object that has the key."""
    between = re.split(rf'"{key}"\s*:', text)[:-1]
    return chain((1 + n for n in accumulate(part.count("\n") for part in between)), repeat(1))
