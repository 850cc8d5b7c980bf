"""CSV: a row for each object, or for each point; and DeepLabCut's, with a row for each picture."""

import csv
import io
import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from livetrack.annotations.header import PointColumns, Row, is_picture, point_columns, words_of
from livetrack.annotations.names import name_key
from livetrack.annotations.record import (
    MISSING,
    Annotation,
    Place,
    Point,
    annotation,
    picture_size,
    position,
)

_PICTURE_WORDS = {"file", "filename", "image", "img", "path", "picture"}
_OBJECT_WORDS = {"animal", "individual", "individuals", "instance", "object", "track"}
_POINT_WORDS = ("point", "landmark", "keypoint", "part", "bodypart", "index", "label", "id", "name")
_NO, _YES = {"0", "0.0", "false", "no"}, {"1", "1.0", "true", "yes"}
_SCENERY = "single"  # DeepLabCut's individual for the points that belong to no animal

log = logging.getLogger("livetrack")


def read_table(path: Path, text: str) -> Iterator[Annotation]:
    """A table that has no coordinates gives nothing, and nor do DeepLabCut's predictions."""
    for delimiter in ";\t,|":
        rows = _rows(path, text, delimiter)
        for at, row in enumerate(rows[:50]):
            if row.cell(0) == "coords" and "likelihood" in row.cells:
                break
            if points := point_columns(row, rows[:at]):
                headers = [each.cells for each in rows[: at + 1]]  # pasted tables repeat them
                table = _Table(row, points, [r for r in rows[at:] if r.cells not in headers])
                return table.by_object() if len(points) > 1 else table.by_point()
            if len(row.cells) > 6 and is_picture(row.cells[0]):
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


class _Table:
    def __init__(self, header: Row, points: list[PointColumns], rows: list[Row]) -> None:
        self._points, self._titles = points, [set(words_of(title)) for title in header.cells]
        named = [at for row in rows[:3] for at, cell in enumerate(row.cells) if is_picture(cell)]
        self._picture = picture = [*named, *self._columns(_PICTURE_WORDS), 0][0]
        # DeepLabCut spreads a picture's path over three columns.
        self._folder = 0 if header.cell(0) == "coords" and picture == 2 else picture
        self._size = [
            next((at for at in self._columns(_PICTURE_WORDS) if side in self._titles[at]), None)
            for side in ("width", "height")
        ]
        # Without a row of units, or a note
        self._rows = [
            r for r in rows if is_picture(r.cell(picture)) or re.search(r"\d", "".join(r.cells))
        ]
        flags = [columns["visible"] for _, columns, _ in points if "visible" in columns]
        self._coco_flags = any(row.cell(at) in ("2", "2.0") for row in rows for at in flags)
        last = max(max(columns["x"], columns["y"]) for _, columns, _ in points)
        for place, cells in self._rows:
            is_unlabelled = not any(cells[picture + 1 :]) and last > picture
            if (len(cells) <= last and not is_unlabelled) or any(cells[len(header.cells) :]):
                raise place.fault(
                    f"the row has {len(cells)} cells, and the header {len(header.cells)}"
                )

    def by_object(self) -> Iterator[Annotation]:
        individuals = defaultdict(list)
        for point in self._points:
            individuals[point.individual].append(point)
        if len(individuals) > 1 and (scenery := individuals.pop(_SCENERY, None)):
            log.info("left out %d points of no animal, such as %r", len(scenery), scenery[0].name)
        for row in self._rows:
            for own in individuals.values():
                points = [_point(row, columns, self._coco_flags) for _, columns, _ in own]
                names = [point.name for point in own if own[0].name or own[-1].name]
                listed = not all(map(str.isdecimal, names))
                yield self._annotation(row, points, names)._replace(listed=listed)

    def by_point(self) -> Iterator[Annotation]:
        owners, objects = self._columns(_OBJECT_WORDS), defaultdict(list)
        for row in self._rows:
            objects[row.cell(self._picture), *map(row.cell, owners)].append(row)
        taken = {self._picture, *owners, *self._columns(_PICTURE_WORDS)}
        labels = [at for word in _POINT_WORDS for at in self._columns({word}) if at not in taken]

        def rank(at: int) -> tuple[float, bool, int]:
            """It must tell an object's points apart, and recur in the others. Words come first."""
            each = [{name_key(row.cell(at)) for row in rows} for rows in objects.values()]
            is_number = self._rows[0].cell(at).removesuffix(".0").isdecimal()
            return len(set().union(*each)) - sum(map(len, each)), is_number, labels.index(at)

        # With no such column, only their order tells the points apart.
        label = min(labels, key=rank, default=None) if self._rows else None
        for rows in objects.values():
            points = [_point(row, self._points[0].columns, self._coco_flags) for row in rows]
            names = [] if label is None else [row.cell(label) for row in rows]
            yield self._annotation(rows[0], points, names)

    def _columns(self, words: set[str]) -> list[int]:
        return [at for at, title in enumerate(self._titles) if title & words]

    def _annotation(self, row: Row, points: list[Point], names: list[str]) -> Annotation:
        picture = "/".join(row.cells[self._folder : self._picture + 1])
        size = picture_size(row.place, *map(row.cell, self._size))
        return annotation(row.place, picture, points, names)._replace(size=size)


def _point(row: Row, columns: dict[str, int], coco_flags: bool) -> Point:
    at = position(row.place, row.cell(columns["x"]), row.cell(columns["y"]))
    visible, hidden = (row.cell(columns.get(role)).casefold() for role in ("visible", "hidden"))
    if visible in _NO and coco_flags:
        return Point(MISSING)
    return Point(at, hidden in _YES or visible in (_YES if coco_flags else _NO))


def _bare(row: Row) -> Annotation:
    """With no header: the picture, then x and y in turn."""
    picture, *cells = row.cells
    if len(cells) % 2 and cells.pop():
        raise row.place.fault("the row has an odd number of coordinates")
    pairs = zip(cells[::2], cells[1::2], strict=True)
    return annotation(row.place, picture, (Point(position(row.place, *pair)) for pair in pairs))
