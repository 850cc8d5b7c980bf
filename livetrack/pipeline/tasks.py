"""What the viewer's buttons start. Each follows one person through some frames."""

import itertools
from abc import ABC, abstractmethod
from dataclasses import replace
from pathlib import Path

import numpy as np

from livetrack.archive import check_writable
from livetrack.behaviour.calibration import Calibration
from livetrack.behaviour.profile import Profile, write_profile
from livetrack.errors import GestureError, LivetrackError, OutputError, ProfileError
from livetrack.gestures.lesson import Lesson, NameTakenError
from livetrack.gestures.library import Library
from livetrack.result import Result
from livetrack.tracking.tracker import Tracker

_RESET_TIME = 0.5  # seconds, as `Tracker.reset_neutral` takes
_MAX_ABSENCE = 0.3  # seconds


class Task(ABC):
    """It raises a LivetrackError where it cannot start or go on, and has then saved nothing."""

    title: str
    prompt, progress = "", 0.0
    can_cancel, can_skip = True, False

    @abstractmethod
    def watch(self, image: np.ndarray, result: Result) -> str | None:
        """Take in a frame. Once it is over, say what was done."""

    def skip(self) -> None:  # noqa: B027
        """Go on to the next step."""


class Reset(Task):
    title, prompt, can_cancel = "Resetting the neutral face", "Rest.", False

    def __init__(self, tracker: Tracker, face_id: int, t: float) -> None:
        self._id, self._began, self._last_seen = face_id, t, t
        tracker.reset_neutral(face_id)

    def watch(self, image: np.ndarray, result: Result) -> str | None:
        t, in_view = result.t or 0.0, any(face.id == self._id for face in result.faces)
        if not in_view and t - self._last_seen > _MAX_ABSENCE:
            raise LivetrackError("the face was lost during the reset; keep it in view, and repeat")
        self._last_seen = t if in_view else self._last_seen
        self.progress = (self._last_seen - self._began) / _RESET_TIME
        return f"took this as the neutral face of #{self._id}" if self.progress >= 1 else None


class Teach(Task):
    def __init__(
        self, tracker: Tracker, face_id: int, library: Library, name: str, overwrite: bool
    ) -> None:
        self.title, self._id, self._library = f"Teaching '{name.strip()}'", face_id, library
        self._last_seen: float | None = None
        try:
            self._lesson = Lesson(tracker.model, name, library.path, overwrite)
        except NameTakenError:
            raise GestureError(f"there is already a '{name.strip()}': tick Replace") from None

    def watch(self, image: np.ndarray, result: Result) -> str | None:
        t, theirs = result.t or 0.0, tuple(face for face in result.faces if face.id == self._id)
        # A lesson would wait for them, and then start when nobody expects it.
        if theirs or self._last_seen is None:
            self._last_seen = t
        elif t - self._last_seen > _MAX_ABSENCE:
            raise GestureError("the face was lost, so nothing was taught; keep it in view")
        is_taught = self._lesson.watch(image, replace(result, faces=theirs))
        self.prompt, self.progress = self._lesson.prompt, self._lesson.progress
        if not is_taught:
            return None
        self._library.refresh()
        return self.prompt


class Calibrate(Task):
    title = "Calibrating"

    def __init__(self, tracker: Tracker, face_id: int) -> None:
        if not tracker.model.is_face:
            raise ProfileError(f"only a face can be calibrated, not a {tracker.model.name}")
        check_writable(Path("profile.json"))
        self._tracker, self._calibration = tracker, Calibration(True, face_id)

    def watch(self, image: np.ndarray, result: Result) -> str | None:
        calibration = self._calibration
        if not calibration.watch(result, self._tracker.people):
            self.prompt, self.progress = calibration.prompt, calibration.progress
            self.can_skip = calibration.can_skip
            return None
        profile = calibration.profile()
        path = _save_as_new(profile)
        self._tracker.profile = profile
        learned = ", ".join(profile.learned()).replace("_", " ")
        return f"calibrated: {learned}. It is in use now. Next time, add --profile {path}"

    def skip(self) -> None:
        self._calibration.skip()


def _save_as_new(profile: Profile) -> Path:
    """Making the file claims its name, even against another source's process."""
    for number in itertools.count(1):
        path = Path("profile.json" if number == 1 else f"profile-{number}.json")
        try:
            path.touch(exist_ok=False)
            break
        except FileExistsError:
            continue
        except OSError as error:
            raise OutputError(f"cannot write {path}: {error.strerror}") from None
    try:
        write_profile(path, profile)
    except OutputError:
        path.unlink()
        raise
    return path
