"""dlib's XML, as imglab and its like write it."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from livetrack.annotations.record import (
    Annotation,
    Place,
    Point,
    annotation,
    picture_size,
    position,
)


def read_imglab(root: Element, places: dict[Element, Place]) -> Iterator[Annotation]:
    """Boxes without parts, and those marked `ignore`, are left out."""
    for image in root.iter("image"):
        for box in image.iter("box"):
            parts = [part for part in box.iter("part") if part.attrib]
            if parts and not _flag(box, "ignore"):
                points = [_point(places[part], part) for part in parts]
                names = [part.attrib["name"] for part in parts]
                size = picture_size(places[image], image.get("width"), image.get("height"))
                found = annotation(places[box], image.get("file", ""), points, names)
                yield found._replace(size=size)


def _point(place: Place, part: Element) -> Point:
    if not {"name", "x", "y"} <= part.attrib.keys():
        raise place.fault("a part needs a name, an x and a y")
    at = position(place, part.get("x"), part.get("y"))
    return Point(at, _flag(part, "occluded") or _flag(part, "hidden"))


def _flag(element: Element, name: str) -> bool:
    return element.get(name, "").casefold() in ("1", "true")
