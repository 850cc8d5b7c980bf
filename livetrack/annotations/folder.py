"""Finds a folder's annotations and their pictures, and checks that they belong together."""

import logging
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from livetrack.annotations.formats import READERS, read_file
from livetrack.annotations.names import in_one_order, name_key
from livetrack.annotations.pictures import Pictures, path_key
from livetrack.annotations.record import Annotation
from livetrack.annotations.yolo import SETTINGS_SUFFIXES
from livetrack.capture.files import natural_order
from livetrack.errors import AnnotationError
from livetrack.limits import MAX_ANNOTATED

MIN_POINTS = 3
_FAULTS_SHOWN = 20
_SHARES = (-0.5, 1.5)  # coordinates within these are shares of the picture, some of them off it

log = logging.getLogger("livetrack")


class Annotated(NamedTuple):
    picture: Path
    annotation: Annotation


def refuse(faults: list[str]) -> None:
    """All at once, so that they can be put right in one go."""
    if faults := list(dict.fromkeys(faults)):
        more = [f"and {len(faults) - _FAULTS_SHOWN} more"] * (len(faults) > _FAULTS_SHOWN)
        raise AnnotationError("\n".join(faults[:_FAULTS_SHOWN] + more))


def read_annotations(path: Path, kind: str | None = None) -> list[Annotated]:
    """Those of one file, or of all under a folder, in the natural order of their pictures.

    All have the same points in the same order. `kind` picks one of several kinds of object.
    """
    if not os.path.exists(path):
        raise AnnotationError(f"cannot read {path}: no such file or folder")
    if path.suffix.lower() in SETTINGS_SUFFIXES and path.is_file():
        path = path.parent
    files = list(_files_under(path if path.is_dir() else path.parent))
    pictures, annotations, faults = Pictures(files), [], []
    for file in files if path.is_dir() else [path]:
        if file.suffix.lower() == ".txt" and not (
            pictures.has(file.stem) or "labels" in file.parts
        ):
            continue  # a note, or a log
        try:
            annotations += read_file(file)
        except AnnotationError as fault:
            faults.append(str(fault))
    # Beside points, polygons outline regions. Alone, their corners are the points.
    annotations = [each for each in annotations if not each.is_line] or annotations
    try:
        annotations = in_one_order(_usable(_of_one_kind(annotations, kind)))
    except AnnotationError as fault:
        refuse([*faults, str(fault)])
    found = []
    for annotation in annotations:
        try:
            found.append(Annotated(pictures.find(annotation), annotation))
        except AnnotationError as fault:
            faults.append(str(fault))
    refuse(faults + _miscounted(annotations))
    if not found:
        raise AnnotationError(
            f"{path} holds no landmarks in {', '.join(READERS)} files: an object needs "
            f"{MIN_POINTS} points or more"
        )
    if path.is_dir() and (bare := pictures.all - {each.picture for each in found}):
        log.info("left out %d pictures with no annotation, such as %s", len(bare), min(bare))
    return sorted(found, key=lambda each: natural_order(path_key(str(each.picture))))


def _files_under(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        yield from (
            Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$"))
        )


def _of_one_kind(annotations: list[Annotation], wanted: str | None) -> list[Annotation]:
    kinds = {name_key(each.kind): each.kind for each in annotations if each.kind}
    if len(kinds) < 2:
        return annotations
    if (key := name_key(wanted or "")) not in kinds:
        choices = sorted(kinds.values())[:20]
        raise AnnotationError(f"the annotations are of {choices}: choose one with --name")
    return [each for each in annotations if name_key(each.kind) == key]


def _usable(annotations: list[Annotation]) -> list[Annotation]:
    """Without the objects that are not labelled, and with what no format states worked out."""
    usable, unlabelled = [], []
    for each in annotations:
        points = np.unique(each.shape[np.isfinite(each.shape)]).view(float).reshape(-1, 2)
        if len(points) < MIN_POINTS:
            unlabelled.append(each.place)
        elif not each.relative and _SHARES[0] <= points.min() and points.max() <= _SHARES[1]:
            usable.append(each.in_shares())
        else:
            usable.append(each)
    if unlabelled:
        message = "left out %d objects with fewer than %d points, such as %s"
        log.warning(message, len(unlabelled), MIN_POINTS, unlabelled[0])
    # Some converters write COCO's visibility as 0 or 1, so that every point seems hidden.
    if all(each.hidden[np.isfinite(each.shape)].all() for each in usable):
        return [each._replace(hidden=each.hidden & False) for each in usable]
    return usable


def _miscounted(annotations: list[Annotation]) -> list[str]:
    if not annotations:
        return []
    counts = Counter(len(annotation.shape) for annotation in annotations)
    usual = len(annotations[0].names) or counts.most_common(1)[0][0]
    if usual > MAX_ANNOTATED:
        return [f"{annotations[0].place}: there are {usual} points; the limit is {MAX_ANNOTATED}"]
    return [
        f"{place}: there are {len(shape)} points, where the others have {usual}"
        for place, _, shape, *_ in annotations
        if len(shape) != usual
    ]
