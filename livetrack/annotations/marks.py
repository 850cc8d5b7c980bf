"""Gathers the loose marks of a drawing tool into objects."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from livetrack.annotations.names import name_key
from livetrack.annotations.record import Annotation, Place, Point, annotation


class Mark(NamedTuple):
    place: Place
    label: str
    points: list[Point]
    group: str = ""  # shared by the marks of one object
    is_line: bool = False  # a polygon or a polyline


def objects_of(picture: str, marks: list[Mark], kinds: dict[str, str]) -> Iterator[Annotation]:
    """Those of one picture. `kinds` has the label of each group's box."""
    groups = defaultdict(list)
    for mark in marks:
        if not mark.is_line:
            groups[mark.group].append(mark)
    objects = [
        o for group, own in groups.items() for o in _of_group(picture, own, kinds.get(group))
    ]
    names = [name_key(name) for each in objects for name in each.names]
    if len(objects) > 1 and names and len(set(names)) == len(names):
        raise objects[0].place.fault(
            f"the points of {picture[:200]!r} are in {len(objects)} groups that share no name: "
            "give the points of one object one group"
        )
    objects += [_whole(picture, mark) for mark in marks if mark.is_line]
    return (each._replace(corner=0) for each in objects)


def _whole(picture: str, mark: Mark) -> Annotation:
    found = annotation(mark.place, picture, mark.points)
    return found._replace(kind=mark.label, is_line=mark.is_line)


def _of_group(picture: str, marks: list[Mark], kind: str | None) -> list[Annotation]:
    counts = {len(mark.points) for mark in marks}
    labels = {name_key(mark.label) for mark in marks}
    if min(counts) > 2 and 1 in (len(counts), len(labels)):  # each mark is a whole object
        return [_whole(picture, mark) for mark in marks]
    points = [point for mark in marks for point in mark.points]
    if len(labels) == 1 < len(points):  # one label for all, so the order of the clicks counts
        return [annotation(marks[0].place, picture, points)._replace(kind=kind or marks[0].label)]
    names = [
        mark.label if len(mark.points) == 1 else f"{mark.label}_{number}"
        for mark in marks
        for number in range(len(mark.points))
    ]
    return [annotation(marks[0].place, picture, points, names)._replace(kind=kind or "")]
