"""Label Studio's JSON and JSON-MIN exports: a list of tasks, with places in per cent."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from livetrack.annotations.marks import Mark, objects_of
from livetrack.annotations.record import Annotation, Place, Point, position
from livetrack.capture.files import PICTURE_SUFFIXES

Json = dict[str, Any]


def read_label_studio(path: Path, tasks: list[Json]) -> Iterator[Annotation]:
    """Points that are nested under one box are one object. Predictions are left out."""
    for number, task in enumerate(tasks, start=1):
        place = Place(path, task.get("id", number), "task")  # the export is one long line
        marks, kinds = [], {}
        for region in _regions(task):
            group = str(region.get("parentID"))
            if labels := region.get("rectanglelabels"):
                kinds[str(region.get("id", ""))] = str(labels[0])
            elif labels := region.get("polygonlabels"):
                points = [Point(position(place, x, y) / 100) for x, y in region["points"]]
                marks.append(Mark(place, str(labels[0]), points, group, is_line=True))
            elif "keypointlabels" in region:
                point = Point(position(place, region["x"], region["y"]) / 100)
                marks.append(Mark(place, "".join(region["keypointlabels"][:1]), [point], group))
        if marks:
            picture = _picture(place, task.get("data", task))
            yield from (each.in_shares() for each in objects_of(picture, marks, kinds))


def _regions(task: Json) -> list[Json]:
    """Of the task's ground truth, or else of its newest annotation."""
    if "data" not in task:  # JSON-MIN
        lists = (value for value in task.values() if isinstance(value, list))
        return [region for regions in lists for region in regions if isinstance(region, dict)]
    done = [
        a for a in task.get("annotations", []) if a.get("result") and not a.get("was_cancelled")
    ]
    done.sort(key=lambda each: (bool(each.get("ground_truth")), each.get("updated_at") or ""))
    return [result | result.get("value", {}) for each in done[-1:] for result in each["result"]]


def _picture(place: Place, data: Json) -> str:
    """From an address such as /data/upload/3/a.jpg, /data/local-files/?d=set/a.jpg or s3://…"""
    for address in (urlsplit(value) for value in data.values() if isinstance(value, str)):
        name = parse_qs(address.query).get("d", [unquote(address.path)])[0]
        if PurePosixPath(name).suffix.lower() in PICTURE_SUFFIXES:
            return name.lstrip("/")
    raise place.fault("the task names no picture")
