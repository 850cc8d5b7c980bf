"""What the titles of a table's columns say: which hold points, their names, and their objects."""

import re
from collections import Counter
from typing import NamedTuple

from livetrack.annotations.names import name_key
from livetrack.annotations.record import Place
from livetrack.capture.files import PICTURE_SUFFIXES

_ROLES = {"x": "x", "y": "y", "hidden": "hidden", "occluded": "hidden"}
_ROLES |= dict.fromkeys(("v", "vis", "visible", "visibility"), "visible")
_BOXES = {"box", "bbox", "rect", "min", "max"}
_WORD = re.compile(r"[^\W\d_]+?(?:(?<=[a-z])(?=[A-Z])|(?![^\W\d_]))|\d+")
_UNIT = re.compile(r"\W*(?<![^\W\d_])px\W*$", re.IGNORECASE)


class Row(NamedTuple):
    place: Place
    cells: list[str]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


class PointColumns(NamedTuple):
    name: str
    columns: dict[str, int]  # of its x, its y and any flag
    individual: str = ""  # where a row holds several objects


def words_of(title: str) -> list[str]:
    return [word.casefold() for word in _WORD.findall(title)]


def is_picture(cell: str) -> bool:
    return cell.casefold().endswith(tuple(PICTURE_SUFFIXES))


def point_columns(header: Row, above: list[Row]) -> list[PointColumns]:
    """From titles such as x0, y_0, nose_x and noseVisible, or a plain x and y, repeated or not.

    Plain ones may be named in the row above, and DeepLabCut names their animal above that.
    """
    found: dict[tuple[str, int], PointColumns] = {}
    seen: Counter[tuple[str, str]] = Counter()
    for column, title in enumerate(header.cells):
        roles = [word for word in _WORD.finditer(title) if word[0].casefold() in _ROLES]
        if roles and not _BOXES.intersection(words_of(title)) and not is_picture(title):
            (start, end), role = roles[-1].span(), _ROLES[roles[-1][0].casefold()]
            rest = _UNIT.sub("", title[:start].rstrip(" _-.:([") + title[end:].lstrip(")]"))
            key = name_key(name := rest.strip(" _-.:()[]#"))
            found.setdefault((key, seen[role, key]), PointColumns(name, {})).columns[role] = column
            seen[role, key] += 1
    points = [point for point in found.values() if point.columns.keys() >= {"x", "y"}]
    if points and (halves := [c for _, c, _ in found.values() if ("x" in c) != ("y" in c)]):
        title = header.cells[min(halves[0].values())]
        raise header.place.fault(f"the column {title[:40]!r} has no partner, x or y")
    if len(points) < 2 or len({name_key(point.name) for point in points}) > 1:
        return points
    blank = Row(header.place, [])
    parts = above[-1] if above else blank
    animals = next((row for row in above if row.cell(0).casefold() == "individuals"), blank)
    firsts = [min(point.columns.values()) for point in points]
    is_named = all(map(parts.cell, firsts))
    return [
        PointColumns(parts.cell(at) if is_named else "", point.columns, animals.cell(at))
        for point, at in zip(points, firsts, strict=True)
    ]
