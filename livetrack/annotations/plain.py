"""The formats with a file for each picture: iBUG's .pts and the AAM-API's .asf."""

import re
from collections.abc import Iterator
from pathlib import Path

from livetrack.annotations.record import HALF, Annotation, Place, Point, annotation, position


def read_pts(path: Path, text: str) -> Iterator[Annotation]:
    """Its pixels count from 1."""
    points, declared, start = [], None, Place(path, 1)
    for place, line in _lines(path, text):
        if match := re.fullmatch(r"n_points\s*:?\s*(\d{1,9})", line, re.IGNORECASE):
            declared, start = int(match[1]), place
        elif (line := line.strip("{} \t")) and not line.casefold().startswith("version"):
            cells = re.split(r",?\s+|;\s*" if re.search(r"[\s;]", line) else ",", line)
            if len(cells) != 2:
                raise place.fault(f"expected x and y, not {line[:40]!r}")
            points.append(Point(position(place, *cells)))
    _check_count(start, declared, len(points))
    yield annotation(start, path.name, points)._replace(corner=HALF)


def read_asf(path: Path, text: str) -> Iterator[Annotation]:
    """Its coordinates are shares of the picture's size."""
    lines = _lines(path, text)
    start, count = next(lines, (Place(path, 1), ""))
    if not re.fullmatch(r"\d{1,9}", count):
        raise start.fault(f"expected the number of points, not {count[:40]!r}")
    points = []
    for place, line in lines:
        cells = line.split()
        if len(cells) >= 4 and cells[0].isdecimal() and cells[1].isdecimal():
            points.append(Point(position(place, cells[2], cells[3])))
    _check_count(start, int(count), len(points))
    # The host image that it names has often been renamed or converted since.
    yield annotation(start, path.name, points)._replace(relative=True)


def _lines(path: Path, text: str) -> Iterator[tuple[Place, str]]:
    for number, line in enumerate(text.splitlines(), start=1):
        if (line := line.strip(" \t\x1a\ufeff")) and not line.startswith("#"):
            yield Place(path, number), line


def _check_count(place: Place, declared: int | None, found: int) -> None:
    if not found:
        raise place.fault("the file holds no points")
    if declared not in (None, found):
        raise place.fault(f"the file declares {declared} points, and holds {found}")
