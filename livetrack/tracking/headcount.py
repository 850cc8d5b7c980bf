"""Notices when a clip shows more faces than its tracker may follow."""

import math

import numpy as np

from livetrack.limits import MAX_FACES
from livetrack.result import Result
from livetrack.tracking.tracker import Tracker

# Seconds between counts. They double, so a short clip is counted often and a long one cheaply.
_FIRST_INTERVAL, _LONGEST_INTERVAL = 0.5, 4.0


class Headcount:
    """Counts the faces now and then, while the tracker has no room for another."""

    def __init__(self, tracker: Tracker) -> None:
        self._tracker, self._due, self._interval = tracker, -math.inf, _FIRST_INTERVAL
        self.most = 0
        """The most faces that were counted in one frame."""

    def update(self, frame: np.ndarray, result: Result) -> None:
        """Take each frame, with the tracker's result for it."""
        t = result.t or 0.0
        if t >= self._due and len(result.faces) == self._tracker.max_faces:
            self.most = max(self.most, self._tracker.faces_in(frame))
            self._due = t + self._interval
            self._interval = min(2 * self._interval, _LONGEST_INTERVAL)

    def warning(self, name: str) -> str | None:
        """What to tell the user about the clip of that name, if anyone was left out."""
        followed = self._tracker.max_faces
        if self.most <= followed:
            return None
        seen = f"{name} shows {self.most} faces at once, and only {followed} "
        seen += "was followed" if followed == 1 else "were followed"
        if followed == MAX_FACES:
            return f"{seen}, which is the limit of --max-faces"
        return f"{seen}; add --max-faces {min(self.most, MAX_FACES)} to follow more"
