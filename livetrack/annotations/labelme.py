"""labelme's JSON: a file for each picture."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from livetrack.annotations.marks import Mark, objects_of
from livetrack.annotations.names import name_key
from livetrack.annotations.record import Annotation, Place, Point, lines_of, picture_size, position

_POINTS, _LINES = ("point", "points"), ("polygon", "linestrip")


def read_labelme(path: Path, text: str, data: dict[str, Any]) -> Iterator[Annotation]:
    """A `group_id` joins the points of one object, and a rectangle in the group names its kind."""
    marks, kinds = [], {}
    for shape, line in zip(data["shapes"], lines_of("label", text), strict=False):
        place, label, group = Place(path, line), str(shape["label"]), str(shape.get("group_id"))
        form, flags = name_key(shape.get("shape_type") or "polygon"), shape.get("flags") or {}
        if form == "rectangle" and shape.get("group_id") is not None:
            kinds[group] = label
        elif form in _POINTS + _LINES:
            hidden = bool(flags.get("occluded") or flags.get("hidden"))
            points = [Point(position(place, x, y), hidden) for x, y in shape["points"]]
            marks.append(Mark(place, label, points, group, form in _LINES))
    size = picture_size(Place(path, 1), data.get("imageWidth"), data.get("imageHeight"))
    # Files are renamed in pairs, and `imagePath` then names another picture or none.
    named = str(data["imagePath"])
    picture = named if Path(named.replace("\\", "/")).stem == path.stem else path.name
    return (each._replace(size=size) for each in objects_of(picture, marks, kinds))
