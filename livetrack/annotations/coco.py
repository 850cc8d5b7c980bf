"""COCO keypoints."""

import json
import re
from collections.abc import Iterator
from itertools import accumulate, chain, repeat
from pathlib import Path
from typing import Any

from livetrack.annotations.record import (
    MISSING,
    Annotation,
    Place,
    Point,
    annotation,
    number,
    position,
)


def read_coco(path: Path, text: str) -> Iterator[Annotation]:
    """JSON of another kind gives nothing."""
    place = Place(path, 1)
    try:
        data = json.loads(text)
        if not (isinstance(data, dict) and "annotations" in data):
            return
        pictures = {str(image["id"]): str(image["file_name"]) for image in data["images"]}
        kinds = {str(kind["id"]): str(kind["name"]) for kind in data.get("categories", [])}
        for entry, line in zip(data["annotations"], _lines(text), strict=False):
            place = Place(path, line)
            points = list(_points(place, entry.get("keypoints") or []))
            if any(point.at == point.at for point in points):
                if (picture := pictures.get(str(entry["image_id"]))) is None:
                    raise place.fault(f"no image has the id {entry['image_id']!r}")
                kind = kinds.get(str(entry.get("category_id")), "")
                yield annotation(place, picture, points)._replace(kind=kind)
    except json.JSONDecodeError as error:
        raise Place(path, error.lineno).fault(f"the JSON is malformed ({error.msg})") from None
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise place.fault(f"not COCO keypoints ({type(error).__name__}: {error})") from None


def _points(place: Place, values: list[Any]) -> Iterator[Point]:
    if len(values) % 3:
        raise place.fault(f"keypoints come as x, y and visibility, but there are {len(values)}")
    for x, y, flag in zip(values[::3], values[1::3], values[2::3], strict=True):
        seen = number(place, flag)  # 0: not labelled; 1: labelled, but hidden; 2: visible
        yield Point(position(place, x, y) if seen > 0 else MISSING, seen == 1)


def _lines(text: str) -> Iterator[int]:
    """The line of each annotation, by the one key that only annotations have."""
    between = re.split(r'"image_id"', text)[:-1]
    return chain((1 + n for n in accumulate(part.count("\n") for part in between)), repeat(1))
