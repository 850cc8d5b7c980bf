"""Whom a clip's analysis is of."""

import logging
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from livetrack.detector.model import ModelPath
from livetrack.errors import AnalysisError
from livetrack.limits import MAX_FACES
from livetrack.result import Face
from livetrack.tracking.headcount import Headcount
from livetrack.tracking.tracker import Tracker

_MOST_LISTED = 8

log = logging.getLogger("livetrack")


class Subject(NamedTuple):
    """The face of that id; or with None, whoever a tracker of one face follows."""

    face: int | None = None
    max_faces: int | None = None  # of the tracker that gives the ids; the default is the limit
    min_face: float | None = None
    option: str = "--face ID"  # how the user chooses, for the messages

    def follow(
        self, name: str, frames: Iterable[tuple[np.ndarray, float]], model: ModelPath | None
    ) -> Iterator[tuple[np.ndarray, float, Face | None]]:
        """Each frame with their face. At the end, it warns if there was anyone else to choose."""
        most = 1 if self.face is None else self.max_faces or MAX_FACES
        tracker = Tracker(model, most, min_face=self.min_face)
        headcount, spans = Headcount(tracker), dict[int, tuple[float, float]]()
        for image, t in frames:
            result = tracker.update(image, t)
            if self.face is None:
                headcount.update(image, result)
            for face in result.faces:
                spans[face.id] = spans.get(face.id, (t, t))[0], t
            yield image, t, next((f for f in result.faces if self.face in (None, f.id)), None)
        if not spans:
            raise AnalysisError(f"there is no {tracker.model.name} in {name}")
        if self.face is not None:
            if self.face not in spans:
                raise AnalysisError(f"{name} has no face {self.face}; it has {_listed(spans)}")
        elif headcount.most > 1:
            log.warning(
                f"{name} shows {headcount.most} faces at once, and only one was analysed; choose "
                f"with {self.option}, by the ids that `track --max-faces {headcount.most}` "
                "draws in an .mp4"
            )
        elif len(spans) > 1:
            log.warning(
                f"{name} has the faces {_listed(spans)}, which were analysed as one person; "
                f"if they are not, choose with {self.option}"
            )


ANYONE = Subject()


def _listed(spans: dict[int, tuple[float, float]]) -> str:
    each = [f"{face} ({start:.1f} to {end:.1f} s)" for face, (start, end) in spans.items()]
    more = len(each) - _MOST_LISTED
    return ", ".join(each[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")
