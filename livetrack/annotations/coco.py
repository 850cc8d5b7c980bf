"""COCO keypoints."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from livetrack.annotations.record import (
    Annotation,
    Place,
    annotation,
    flagged,
    lines_of,
    picture_size,
)


def read_coco(path: Path, text: str, data: dict[str, Any]) -> Iterator[Annotation]:
    """Objects that have only a box are left out."""
    images = {str(image["id"]): image for image in data["images"]}
    kinds = {str(kind["id"]): kind for kind in data.get("categories", [])}
    for entry, line in zip(data["annotations"], lines_of("image_id", text), strict=False):
        place, values = Place(path, line), entry.get("keypoints") or []
        if len(values) % 3:
            raise place.fault(f"keypoints come as x, y and visibility, but there are {len(values)}")
        points = [flagged(place, *values[at : at + 3]) for at in range(0, len(values), 3)]
        if not any(point.at == point.at for point in points):
            continue
        if (image := images.get(str(entry["image_id"]))) is None:
            raise place.fault(f"no image has the id {entry['image_id']!r}")
        kind = kinds.get(str(entry.get("category_id")), {})
        names = list(map(str, kind.get("keypoints") or []))
        # Converters often leave a stock list of names, or one name for all.
        names = names if len(set(names)) == len(names) == len(points) else []
        yield annotation(place, str(image["file_name"]), points, names)._replace(
            listed=True,
            size=picture_size(place, image.get("width"), image.get("height")),
            kind=str(kind.get("name", "")),
        )
