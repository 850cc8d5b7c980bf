"""The tracker's side of the viewer: its buttons, and what it shows beyond the message."""

import base64
import math
from pathlib import Path
from typing import Any

import numpy as np

from livetrack.errors import LivetrackError
from livetrack.gestures.lesson import Lesson
from livetrack.result import Result
from livetrack.tracking.tracker import Tracker

_BASIS_EVERY = 0.3  # seconds
_NOTE_SHOWN = 5.0

Command = dict[str, Any]


class Remote:
    def __init__(self, tracker: Tracker, gestures: Path) -> None:
        self._tracker, self._gestures = tracker, gestures
        self._watched = False
        self._lesson: Lesson | None = None
        self._basis: list[str] = []
        self._note, self._noted, self._drawn, self._t = "", 0.0, -math.inf, 0.0

    def obey(self, command: Command) -> None:
        match command:
            case {"do": "watch", "on": bool(watched)}:
                self._watched = watched
            case {"do": "reset"}:
                self._tracker.reset_neutral()
                self._say("Taking this as the neutral face")
            case {"do": "teach", "name": str(name), "replace": bool(replace)}:
                try:
                    self._lesson = Lesson(self._tracker.model, name, self._gestures, replace)
                except LivetrackError as error:
                    self._say(str(error).replace("add --overwrite", "tick Replace"))

    def observe(self, image: np.ndarray, result: Result) -> dict[str, Any] | None:
        """None while nobody watches."""
        self._t = result.t or 0.0
        if self._lesson:
            self._go_on(self._lesson, image, result)
        if not self._watched:
            return None
        if self._t - self._drawn > _BASIS_EVERY:
            self._drawn, self._basis = self._t, _as_text(self._tracker.basis_images())
        note = self._note if self._t - self._noted < _NOTE_SHOWN else ""
        return {"basis": self._basis, "note": note, "gestures": list(self._tracker.gestures)}

    def _go_on(self, lesson: Lesson, image: np.ndarray, result: Result) -> None:
        try:
            if gesture := lesson.watch(image, result):
                self._tracker.gestures[gesture.name], self._lesson = gesture, None
            self._say(lesson.prompt)
        except LivetrackError as error:
            self._lesson = None
            self._say(str(error))

    def _say(self, note: str) -> None:
        self._note, self._noted = note, self._t


def _as_text(images: np.ndarray | None) -> list[str]:
    """Each as its grey levels, row by row, in base 64."""
    if images is None:
        return []
    scaled = 128 + 40 * images / (images.std(axis=(1, 2), keepdims=True) + 1e-9)
    return [base64.b64encode(image).decode() for image in scaled.clip(0, 255).astype(np.uint8)]
