"""Each expression of a region, from its onset to its end."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np


class Episode(NamedTuple):
    """The frames at which its phases begin. None for one that a gap or the clip's end cuts off."""

    onset: int
    apex: int | None = None
    offset: int | None = None
    end: int | None = None  # neutral again, or the next onset
    stop: int = 0  # one past its last frame, however it ends


def runs(labels: np.ndarray) -> Iterator[tuple[str, int, int]]:
    """Each stretch of one label, as (label, start, stop)."""
    start = 0
    for label, run in groupby(labels.tolist()):
        stop = start + len(list(run))
        yield label, start, stop
        start = stop


def episodes(phases: np.ndarray) -> list[Episode]:
    """Of each frame's phase. One that pauses on its way down keeps its first apex and offset."""
    found: list[Episode] = []
    for phase, start, stop in runs(phases):
        last = found[-1] if found and found[-1].stop == start else None
        if last and last.offset and phase in ("neutral", "onset"):
            found[-1] = last._replace(end=start)
        if phase == "onset":
            found.append(Episode(start, stop=stop))
        elif last and phase == "apex":
            found[-1] = last._replace(apex=last.apex or start, stop=stop)
        elif last and phase == "offset":
            found[-1] = last._replace(offset=last.offset or start, stop=stop)
    return found
