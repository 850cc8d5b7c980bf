"""Finds a folder's annotations and their pictures, and checks that they belong together."""

import logging
import operator
import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np
from charset_normalizer import from_bytes

from livetrack.annotations.coco import read_coco
from livetrack.annotations.imglab import read_imglab
from livetrack.annotations.plain import read_asf, read_pts
from livetrack.annotations.record import Annotation, Place
from livetrack.annotations.table import read_table
from livetrack.capture.files import PICTURE_SUFFIXES, natural_order
from livetrack.errors import AnnotationError
from livetrack.limits import MAX_ANNOTATED

READERS = {
    ".pts": read_pts,
    ".asf": read_asf,
    ".xml": read_imglab,
    ".json": read_coco,
    ".csv": read_table,
    ".tsv": read_table,
}
MIN_POINTS = 3
_MAX_BYTES = 100_000_000
_FAULTS_SHOWN = 20

log = logging.getLogger("livetrack")


class Annotated(NamedTuple):
    picture: Path
    annotation: Annotation


def refuse(faults: list[str]) -> None:
    """All at once, so that they can be put right in one go."""
    if faults:
        more = [f"and {len(faults) - _FAULTS_SHOWN} more"] * (len(faults) > _FAULTS_SHOWN)
        raise AnnotationError("\n".join(faults[:_FAULTS_SHOWN] + more))


def read_annotations(path: Path, kind: str | None = None) -> list[Annotated]:
    """Those of one file, or of all under a folder, in the natural order of their pictures.

    `kind` picks one of several COCO categories.
    """
    if not os.path.exists(path):
        raise AnnotationError(f"cannot read {path}: no such file or folder")
    files = list(_files_under(path if path.is_dir() else path.parent))
    annotations, faults = [], []
    for file in files if path.is_dir() else [path]:
        try:
            annotations += _read(file)
        except AnnotationError as fault:
            faults.append(str(fault))
    annotations = _of_one_kind(annotations, kind)
    pictures, found = _Pictures(files), []
    for annotation in annotations:
        try:
            found.append(Annotated(pictures.find(annotation), annotation))
        except AnnotationError as fault:
            faults.append(str(fault))
    refuse(faults + _miscounted(annotations))
    if not found:
        raise AnnotationError(f"{path} holds no landmarks in {', '.join(READERS)} files")
    if path.is_dir() and (bare := pictures.all - {each.picture for each in found}):
        log.info("left out %d pictures with no annotation, such as %s", len(bare), min(bare))
    return sorted(found, key=lambda each: natural_order(_key(str(each.picture))))


def _files_under(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        yield from (
            Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$"))
        )


def _read(path: Path) -> list[Annotation]:
    reader = READERS.get(path.suffix.lower())
    if reader is None:
        return []
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise AnnotationError(f"{path} is larger than the limit of {_MAX_BYTES // 10**6} MB")
        contents = path.read_bytes()
    except OSError as error:
        raise AnnotationError(f"cannot read {path}: {error.strerror}") from None
    text = from_bytes(contents, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10).best()
    if text is None:
        raise Place(path, 1).fault("the file is not text")
    return list(reader(path, str(text)))


def _of_one_kind(annotations: list[Annotation], wanted: str | None) -> list[Annotation]:
    kinds = sorted({annotation.kind for annotation in annotations} - {""})
    if len(kinds) < 2:
        return annotations
    if wanted not in kinds:
        raise AnnotationError(f"the annotations are of {kinds[:20]}: choose one with --name")
    return [annotation for annotation in annotations if annotation.kind == wanted]


def _miscounted(annotations: list[Annotation]) -> list[str]:
    if not annotations:
        return []
    usual = Counter(len(annotation.shape) for annotation in annotations).most_common(1)[0][0]
    if not MIN_POINTS <= usual <= MAX_ANNOTATED:
        limits = f"a shape must have from {MIN_POINTS} to {MAX_ANNOTATED}"
        return [f"{annotations[0].place}: there are {usual} points, and {limits}"]
    faults = []
    for place, _, shape, *_ in annotations:
        if len(shape) != usual:
            faults.append(f"{place}: there are {len(shape)} points, where the others have {usual}")
        elif len(np.unique(shape[np.isfinite(shape)])) < MIN_POINTS:
            faults.append(f"{place}: fewer than {MIN_POINTS} different points are given")
    return faults


def _key(name: str) -> str:
    return unicodedata.normalize("NFKC", name.replace("\\", "/")).strip().casefold()


class _Pictures:
    """Finds a picture by name, though it has been moved, converted or named on another system."""

    def __init__(self, files: list[Path]) -> None:
        self._by_stem = defaultdict(list)
        self.all = {file for file in files if file.suffix.lower() in PICTURE_SUFFIXES}
        for file in sorted(self.all):
            self._by_stem[_key(file.stem)].append(file)

    def find(self, annotation: Annotation) -> Path:
        place, name = annotation.place, annotation.picture
        wanted = place.file.parent / name.replace("\\", "/")
        if wanted.suffix.lower() in PICTURE_SUFFIXES and os.path.isfile(wanted):
            return wanted
        key = PurePosixPath(_key(str(wanted)))
        # a.jpg.pts and a.pts both belong to a.jpg
        inner = PurePosixPath(key.stem)
        stems = [key.name, inner.stem if inner.suffix in PICTURE_SUFFIXES else key.stem]
        options = next(filter(None, map(self._by_stem.get, stems)), [])
        if place.file.name == name:  # a picture in another folder may have a file of its own
            options = [
                o for o in options if o.parent == wanted.parent or not (o.parent / name).exists()
            ]
        if not options:
            raise place.fault(f"there is no picture for {name[:200]!r}")
        likeness = [_likeness(key, PurePosixPath(_key(str(option)))) for option in options]
        best = [o for o, like in zip(options, likeness, strict=True) if like == max(likeness)]
        if len(best) > 1:
            raise place.fault(f"{name!r} could be {best[0]} or {best[1]}")
        return best[0]


def _likeness(wanted: PurePosixPath, option: PurePosixPath) -> tuple[int, bool]:
    """How many of their last folders agree; then whether their names do."""
    folders = [path.parent.parts[::-1] for path in (wanted, option)]
    agreeing = sum(1 for _ in takewhile(bool, map(operator.eq, *folders)))
    return agreeing, option.name in (wanted.name, wanted.stem)
