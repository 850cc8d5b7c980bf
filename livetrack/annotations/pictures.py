"""Finds an annotation's picture by name, though it has been moved, converted or uploaded."""

import operator
import os
import re
import unicodedata
from collections import defaultdict
from itertools import takewhile
from pathlib import Path, PurePosixPath

from livetrack.annotations.record import Annotation
from livetrack.capture.files import PICTURE_SUFFIXES


def path_key(name: str) -> str:
    """The same on every system."""
    return unicodedata.normalize("NFKC", name.replace("\\", "/")).strip().casefold()


class Pictures:
    def __init__(self, files: list[Path]) -> None:
        self._by_stem, self._by_upload = defaultdict(list), defaultdict(list)
        self.all = {file for file in files if file.suffix.lower() in PICTURE_SUFFIXES}
        for file in sorted(self.all):
            self._by_stem[stem := path_key(file.stem)].append(file)
            self._by_upload[re.sub(r"[^-\w.]", "", stem.replace(" ", "_"))].append(file)
        self._folders = {_pure(file).parent for file in self.all}

    def has(self, stem: str) -> bool:
        return path_key(stem) in self._by_stem

    def find(self, annotation: Annotation) -> Path:
        place, name = annotation.place, annotation.picture
        wanted = place.file.parent / name.replace("\\", "/")
        if wanted.suffix.lower() in PICTURE_SUFFIXES and os.path.isfile(wanted):
            return wanted
        key, options = _pure(wanted), self._named(_pure(wanted))
        if place.file.name == name:  # a picture in another folder may have a file of its own
            options = [
                o for o in options if o.parent == wanted.parent or not (o.parent / name).exists()
            ]
        elif "/" in path_key(name):  # if its own folder is here, another's picture will not do
            nearest = max((_agreeing(key.parent, folder) for folder in self._folders), default=0)
            options = [o for o in options if _agreeing(key.parent, _pure(o).parent) == nearest]
        if not options:
            raise place.fault(f"there is no picture for {name[-200:]!r}")
        likeness = [_likeness(key, _pure(option)) for option in options]
        best = [o for o, like in zip(options, likeness, strict=True) if like == max(likeness)]
        if len(best) > 1:
            raise place.fault(f"{name!r} could be {best[0]} or {best[1]}")
        return best[0]

    def _named(self, key: PurePosixPath) -> list[Path]:
        inner = PurePosixPath(key.stem)  # a.jpg.pts and a.pts both belong to a.jpg
        stems = [key.name, inner.stem if inner.suffix in PICTURE_SUFFIXES else key.stem]
        # Label Studio puts eight digits before an upload's name, and takes out its odd characters.
        uploaded = re.fullmatch(r"[0-9a-f]{8}-(.+)", key.stem)
        originals = self._by_upload.get(uploaded[1], []) if uploaded else []
        return next(filter(None, map(self._by_stem.get, stems)), originals)


def _pure(path: Path) -> PurePosixPath:
    return PurePosixPath(path_key(str(path)))


def _agreeing(one: PurePosixPath, other: PurePosixPath) -> int:
    """How many of their last parts are the same."""
    return sum(1 for _ in takewhile(bool, map(operator.eq, one.parts[::-1], other.parts[::-1])))


def _likeness(wanted: PurePosixPath, option: PurePosixPath) -> tuple[int, bool]:
    return _agreeing(wanted.parent, option.parent), option.name in (wanted.name, wanted.stem)
