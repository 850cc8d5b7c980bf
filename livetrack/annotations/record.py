"""One annotated object, and what the readers of every format share."""

import math
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from livetrack.capture.files import natural_order
from livetrack.errors import AnnotationError
from livetrack.limits import MAX_ANNOTATED

MISSING = complex(math.nan, math.nan)
_BLANKS = {"", "-", "?", "na", "n/a", "#n/a", "nan", "none", "null"}
_FURTHEST = 1e6  # pixels


class Place(NamedTuple):
    file: Path
    line: int

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}"

    def fault(self, cause: str) -> AnnotationError:
        return AnnotationError(f"{self}: {cause}")


class Annotation(NamedTuple):
    place: Place
    picture: str  # as the file names it
    shape: np.ndarray  # complex, with (0, 0) at the centre of the top-left pixel; NaN if missing
    hidden: np.ndarray  # covered, though its place is given
    relative: bool = False  # in shares of the picture's width and height
    kind: str = ""

    def in_pixels(self, image: np.ndarray) -> np.ndarray:
        shape, (height, width) = self.shape, image.shape[:2]
        return width * shape.real + 1j * height * shape.imag if self.relative else shape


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
    """Tools mark a missing point with blanks, with NaN or as (-1, -1)."""
    at = complex(number(place, x), number(place, y))
    if math.isnan(at.real) != math.isnan(at.imag):
        raise place.fault("a point has only one of its two coordinates")
    return MISSING if at == -1 - 1j else at


def annotation(place: Place, picture: str, points: Iterable[Point]) -> Annotation:
    listed = list(points)
    shape = np.array([point.at for point in listed], complex)
    return Annotation(place, picture, shape, np.array([point.hidden for point in listed], bool))


def by_names(objects: list[tuple[Place, str, dict[str, Point]]]) -> Iterator[Annotation]:
    """For formats that name their points, and leave out those that are missing."""
    names = sorted({name for _, _, points in objects for name in points}, key=natural_order)
    if len(names) > MAX_ANNOTATED:
        raise objects[0][0].fault(f"{len(names)} points are named; the limit is {MAX_ANNOTATED}")
    for place, picture, points in objects:
        yield annotation(place, picture, (points.get(name, Point(MISSING)) for name in names))


def add_named(points: dict[str, Point], place: Place, name: str, point: Point) -> None:
    name = name.strip()
    name = name.lstrip("0").zfill(1) if name.isdecimal() else name
    if points.setdefault(name, point) is not point:
        raise place.fault(f"the point {name[:40]!r} is given twice")
