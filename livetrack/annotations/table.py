"""CSV: a row for each object, or a row for each point."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from livetrack.annotations.record import (
    MISSING,
    Annotation,
    Place,
    Point,
    add_named,
    annotation,
    by_names,
    position,
)
from livetrack.capture.files import PICTURE_SUFFIXES

_ROLES = {"x": "x", "y": "y", "hidden": "hidden", "occluded": "hidden"}
_ROLES |= dict.fromkeys(("v", "vis", "visible", "visibility"), "visible")
_BOXES = {"box", "bbox", "rect", "min", "max"}
_PICTURE_WORDS = {"file", "filename", "image", "img", "path", "picture"}
_POINT_WORDS = ("point", "landmark", "keypoint", "part", "bodypart", "index", "label", "id", "name")
_NO, _YES = {"0", "0.0", "false", "no"}, {"1", "1.0", "true", "yes"}

Columns = dict[str, int]  # a point's x, y and any flag


class Row(NamedTuple):
    place: Place
    cells: list[str]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


def read_table(path: Path, text: str) -> Iterator[Annotation]:
    """A table that has no coordinates gives nothing."""
    for delimiter in ";\t,|":
        rows = _rows(path, text, delimiter)
        for at, row in enumerate(rows[:50]):
            if points := _point_columns(row):
                return _under_header(row, points, [r for r in rows[at:] if r.cells != row.cells])
            if len(row.cells) > 6 and _is_picture(row.cells[0]):
                return map(_bare, rows[at:])
    return iter(())


def _rows(path: Path, text: str, delimiter: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [
            Row(Place(path, reader.line_num), [c.replace("\xa0", " ").strip() for c in cells])
            for cells in reader
        ]
    except csv.Error as error:
        raise Place(path, reader.line_num).fault(f"the table is malformed ({error})") from None
    comments = (row.cell(0).startswith("#") and not any(row.cells[1:]) for row in rows)
    return [row for row, skip in zip(rows, comments, strict=True) if any(row.cells) and not skip]


def _words(title: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", re.sub("(?<=[a-z])(?=[A-Z])", " ", title).casefold())


def _is_picture(cell: str) -> bool:
    return cell.casefold().endswith(tuple(PICTURE_SUFFIXES))


def _point_columns(header: Row) -> list[Columns]:
    """From titles such as x0, y_0, nose_x and noseVisible, or a plain x and y, repeated or not."""
    points: dict[tuple, Columns] = {}
    seen: Counter[tuple] = Counter()
    for column, title in enumerate(header.cells):
        words = _words(title)
        roles = [word for word in words if word in _ROLES]
        if roles and not _BOXES.intersection(words) and not _is_picture(title):
            words.remove(roles[-1])
            role, name = _ROLES[roles[-1]], " ".join(w for w in words if w != "px")
            points.setdefault((name, seen[role, name]), {})[role] = column
            seen[role, name] += 1
    whole = {key: columns for key, columns in points.items() if columns.keys() >= {"x", "y"}}
    if whole and (halves := [p for p in points.values() if ("x" in p) != ("y" in p)]):
        title = header.cells[min(halves[0].values())]
        raise header.place.fault(f"the column {title[:40]!r} has no partner, x or y")
    if all(name.isdecimal() for name, _ in whole):
        return [whole[key] for key in sorted(whole, key=lambda key: (len(key[0]), key))]
    return list(whole.values())


def _under_header(header: Row, points: list[Columns], rows: list[Row]) -> Iterator[Annotation]:
    titles = [set(_words(title)) for title in header.cells]
    named = [at for row in rows[:1] for at, cell in enumerate(row.cells) if _is_picture(cell)]
    picture = [*named, *(at for at, words in enumerate(titles) if words & _PICTURE_WORDS), 0][0]
    # A row of units, or a note
    rows = [r for r in rows if _is_picture(r.cell(picture)) or re.search(r"\d", "".join(r.cells))]
    coco_flags = any(row.cell(p.get("visible")) == "2" for row in rows for p in points)
    last = max(max(columns["x"], columns["y"]) for columns in points)
    for row in rows:
        if len(row.cells) <= last or any(row.cells[len(titles) :]):
            raise row.place.fault(
                f"the row has {len(row.cells)} cells, and the header {len(titles)}"
            )
    if len(points) > 1:
        for row in rows:
            yield annotation(
                row.place, row.cell(picture), (_point(row, p, coco_flags) for p in points)
            )
        return
    others = [at for at, words in enumerate(titles) if at != picture and not words & _PICTURE_WORDS]
    label = next((at for word in _POINT_WORDS for at in others if word in titles[at]), None)
    objects: dict[str, tuple[Place, str, dict[str, Point]]] = {}
    for row in rows:
        found = objects.setdefault(row.cell(picture), (row.place, row.cell(picture), {}))[2]
        name = str(len(found)) if label is None else row.cell(label)
        add_named(found, row.place, name, _point(row, points[0], coco_flags))
    if label is None:  # only their order tells the points apart, so none may be left out
        yield from (annotation(p, name, found.values()) for p, name, found in objects.values())
    else:
        yield from by_names(list(objects.values()))


def _point(row: Row, columns: Columns, coco_flags: bool) -> Point:
    at = position(row.place, row.cell(columns["x"]), row.cell(columns["y"]))
    visible, hidden = (row.cell(columns.get(role)).casefold() for role in ("visible", "hidden"))
    if visible in _NO and (coco_flags or at == 0):
        return Point(MISSING)
    return Point(at, hidden in _YES or visible in (_YES if coco_flags else _NO))


def _bare(row: Row) -> Annotation:
    """With no header: the picture, then x and y in turn."""
    picture, *cells = row.cells
    if len(cells) % 2 and cells.pop():
        raise row.place.fault("the row has an odd number of coordinates")
    pairs = zip(cells[::2], cells[1::2], strict=True)
    return annotation(row.place, picture, (Point(position(row.place, *pair)) for pair in pairs))
