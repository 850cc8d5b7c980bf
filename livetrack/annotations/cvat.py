"""CVAT's XML 1.1, for images and for video."""

from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from livetrack.annotations.marks import Mark, objects_of
from livetrack.annotations.record import MISSING, Annotation, Place, Point, picture_size, position

Places = dict[Element, Place]
_DRAWN = ("points", "polyline", "polygon")


def read_cvat(root: Element, places: Places) -> Iterator[Annotation]:
    """A skeleton is one object, and so is a group of points. Of a track, only keyframes count."""
    labels = [label.findtext("name") for label in root.iterfind("meta//label")]
    ranks = {label: rank for rank, label in enumerate(labels)}
    sizes = {}
    shapes = defaultdict[str, list[tuple[Element, Element]]](list)  # each after what labels it
    for image in root.iterfind("image"):
        picture = _picture(image, image.get("name", ""))
        sizes[picture] = picture_size(places[image], image.get("width"), image.get("height"))
        shapes[picture] += [(shape, shape) for shape in image]
    for track in root.iterfind("track"):
        for shape in track:
            if any(part.get("keyframe") == "1" for part in shape.iter()):
                frame = f"frame_{shape.get('frame', '').zfill(6)}"
                shapes[_picture(track, frame)].append((track, shape))
    # A project may hold videos of several sizes.
    videos = {(s.findtext("width"), s.findtext("height")) for s in root.iter("original_size")}
    video_size = picture_size(places[root], *videos.pop()) if len(videos) == 1 else None
    for picture, drawn in shapes.items():
        marks, kinds = [], {}
        for number, (owner, shape) in enumerate(drawn):
            label, group = owner.get("label", ""), owner.get("group_id", "")
            if shape.tag == "skeleton":
                kinds[group := f"skeleton {number}"] = label
                parts = shape.iterfind("points")
                marks += [_mark(places[p], p, p.get("label", ""), group) for p in parts]
            elif shape.tag == "box" and group:
                kinds[group] = label
            elif shape.tag in _DRAWN and shape.get("outside") != "1":
                marks.append(_mark(places[shape], shape, label, group))
        marks.sort(key=lambda mark: ranks.get(mark.label, len(ranks)))
        size = sizes.get(picture, video_size)
        yield from (each._replace(size=size) for each in objects_of(picture, marks, kinds))


def _picture(element: Element, name: str) -> str:
    """A project's export has a folder for each subset."""
    return "/".join(filter(None, ("images", element.get("subset"), name)))


def _mark(place: Place, shape: Element, label: str, group: str) -> Mark:
    pairs = [pair.partition(",")[::2] for pair in shape.get("points", "").split(";")]
    outside, hidden = (shape.get(flag) == "1" for flag in ("outside", "occluded"))
    points = [Point(MISSING if outside else position(place, *pair), hidden) for pair in pairs]
    return Mark(place, label, points, group, shape.tag != "points")
