"""Carries out what the viewer's buttons ask, one task at a time, and says how it went."""

import itertools
import time
from typing import Any

import numpy as np

from livetrack.errors import LivetrackError
from livetrack.gestures.library import Library
from livetrack.pipeline.tasks import Calibrate, Reset, Task, Teach
from livetrack.result import Result
from livetrack.tracking.tracker import Tracker

_RECENT = 5.0  # seconds for which an outcome is news, even to a tab that never saw its task
_TOO_LATE = 3.0  # seconds, after which the person is no longer waiting for the tracker


def as_utf8(text: str) -> str:
    """A file's name may hold bytes that JSON cannot."""
    return text.encode(errors="replace").decode()


class Buttons:
    def __init__(self, tracker: Tracker, library: Library) -> None:
        self._tracker, self._library = tracker, library
        self._task: Task | None = None
        self._owner: int | None = None  # the tab that started it
        self._latest, self._latest_at = Result(status="connecting"), 0.0
        self._note: dict[str, Any] | None = None
        self._note_ids, self._noted = itertools.count(1), 0.0

    def obey(self, command: dict[str, Any]) -> None:
        try:
            match command:
                case {"do": "reset" | "teach" | "calibrate", "seen": int(seen) | float(seen)}:
                    self._task, self._owner = self._start(command, seen), command.get("tab")
                case {"do": "delete", "name": str(name)}:
                    self._library.delete(name)
                    self._say(f"deleted '{name}'", ok=True)
                case {"do": "skip"} if self._task:
                    self._task.skip()
                case {"do": "cancel"}:
                    self.interrupt("cancelled")
                case {"do": "left", "tab": tab} if tab == self._owner:
                    self.interrupt("the tab that started it was closed or hidden")
        except LivetrackError as error:
            self._say(str(error), ok=False)

    def observe(self, image: np.ndarray | None, result: Result) -> None:
        """Take in a frame, or a status that comes in place of one."""
        if result.status != "live":
            self._latest = result
            self.interrupt(f"the source {'ended' if result.status == 'ended' else 'was lost'}")
        if image is None:
            return
        if time.perf_counter() - self._latest_at > _TOO_LATE:
            self.interrupt("the tracker stalled")
        self._latest, self._latest_at = result, time.perf_counter()
        try:
            if self._task and (done := self._task.watch(image, result)):
                self._task = None
                self._say(done, ok=True)
        except LivetrackError as error:
            self._task = None
            self._say(str(error), ok=False)

    def interrupt(self, cause: str) -> None:
        if self._task and self._task.can_cancel:
            self._say(f"{cause}, so nothing was saved", ok=False)
        self._task = None

    def state(self) -> dict[str, Any]:
        """The task in hand, and the last outcome."""
        keys = ("title", "prompt", "progress", "can_cancel", "can_skip")
        is_recent = time.perf_counter() - self._noted < _RECENT
        return {
            "task": self._task and {key: getattr(self._task, key) for key in keys},
            "note": self._note and self._note | {"is_recent": is_recent},
        }

    def _start(self, command: dict[str, Any], seen: float) -> Task:
        """`seen` is when the frame that the tab was showing was captured, in Unix time."""
        face_id = next((f.id for f in self._latest.faces if f.id == command.get("face")), None)
        if self._task:
            raise LivetrackError(f"{self._task.title} must finish first")
        if self._latest.status != "live" or time.time() - seen > _TOO_LATE:
            raise LivetrackError("no frames were coming, so nothing was started")
        if face_id is None:
            raise LivetrackError("that face is not in view, so nothing was started")
        match command:
            case {"do": "reset"}:
                return Reset(self._tracker, face_id, self._latest.t or 0.0)
            case {"do": "calibrate"}:
                return Calibrate(self._tracker, face_id)
            case {"name": str(name), "replace": bool(overwrite)}:
                return Teach(self._tracker, face_id, self._library, name, overwrite)
        raise LivetrackError("a gesture needs a name")

    def _say(self, text: str, ok: bool) -> None:
        self._note = {"id": next(self._note_ids), "text": as_utf8(text), "ok": ok}
        self._noted = time.perf_counter()
