"""dlib's XML, as imglab and its like write it."""

from collections.abc import Iterator
from pathlib import Path
from xml.parsers import expat

from livetrack.annotations.record import Annotation, Place, Point, add_named, by_names, position


def read_imglab(path: Path, text: str) -> Iterator[Annotation]:
    """Boxes without parts, and those marked `ignore`, are left out."""
    parser = expat.ParserCreate("utf-8")
    boxes: list[tuple[Place, str, dict[str, Point]]] = []
    picture, points = "", dict[str, Point]()
    blank_lines = text[: len(text) - len(text.lstrip())].count("\n")

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal picture, points
        place = Place(path, blank_lines + parser.CurrentLineNumber)
        if tag == "image":
            picture = attributes.get("file", "")
        elif tag == "box":
            points = {}
            if not _flag(attributes, "ignore"):
                boxes.append((place, picture, points))
        elif tag == "part" and attributes:
            if not {"name", "x", "y"} <= attributes.keys():
                raise place.fault("a part needs a name, an x and a y")
            at = position(place, attributes["x"], attributes["y"])
            hidden = _flag(attributes, "occluded") or _flag(attributes, "hidden")
            add_named(points, place, attributes["name"], Point(at, hidden))

    parser.StartElementHandler = start
    try:
        parser.Parse(text.lstrip().encode(), True)
    except expat.ExpatError as error:
        cause = f"the XML is malformed ({expat.ErrorString(error.code)})"
        raise Place(path, blank_lines + error.lineno).fault(cause) from None
    return by_names([box for box in boxes if box[2]])


def _flag(attributes: dict[str, str], name: str) -> bool:
    return attributes.get(name, "").casefold() in ("1", "true")
