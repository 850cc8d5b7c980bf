"""Makes a person's profile from their rest, and then their widest movements."""

from collections.abc import Iterable
from typing import Protocol

import numpy as np

from livetrack.behaviour.blendshapes import BLENDSHAPE_SOURCES, SIGNAL_SOURCES
from livetrack.behaviour.profile import Profile
from livetrack.config import DEFAULTS
from livetrack.detector.expression import AXES
from livetrack.errors import ProfileError
from livetrack.result import Result

MOVES = (
    "Raise your brows",
    "Frown",
    "Open your eyes wide",
    "Open your mouth",
    "Smile",
    "Pucker your lips",
    "Move your mouth to the left, then to the right",
)
REST_TIME, MOVE_TIME, PAUSE = 2.0, 3.0, 1.5  # seconds

_STEP_ENDS = [REST_TIME + PAUSE / 3 + n * (MOVE_TIME + PAUSE) for n in range(len(MOVES) + 1)]
_PATIENCE = 20.0  # seconds to wait for a face
_SETTLING = 2.0  # seconds for the person to read the first prompt
_LONGEST = 120.0  # seconds of a clip that are read
_HELD = 0.25  # seconds for which a movement must be held
_LEAST = 0.2  # of the usual range: less cannot be told from cross-talk
_LEADING = 0.6  # of the largest movement of the same part, in the same frame
_REACHED = 0.9  # of the widest movement reads as 1, since nobody repeats their best
_RESTLESS = 0.3  # of the usual range, that the readings may span at rest
_PART = np.array([0 if "brow" in axis else 1 if "lid" in axis else 2 for axis in AXES])


def _usual_ranges() -> np.ndarray:
    """(2, axes): up and down; infinite where no level uses that direction."""
    ranges = np.full((2, len(AXES)), np.inf)
    for name, full in (*SIGNAL_SOURCES.values(), *BLENDSHAPE_SOURCES.values()):
        if name in AXES:
            ranges[int(full < 0), AXES.index(name)] = abs(full)
    return ranges


def _rest_of(readings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each axis's level at rest, and how far it wanders there."""
    wander = np.ptp(np.quantile(readings, [0.2, 0.8], axis=0), axis=0)
    if (wander > _RESTLESS * _usual_ranges()[0])[_PART != 1].any():  # blinking is allowed
        raise ProfileError(f"the face moved in the first {REST_TIME:.0f} s: begin at rest")
    return np.median(readings, axis=0), wander


def profile_of(t: np.ndarray, readings: np.ndarray) -> Profile:
    """From (frames,) seconds and (frames, axes) readings that begin with the face at rest."""
    resting, usual = t - t[0] < REST_TIME, _usual_ranges()
    if resting.all() or resting.sum() < 5:
        raise ProfileError(
            f"it needs {REST_TIME:.0f} s of the face at rest, and then its movements"
        )
    rest, wander = _rest_of(readings[resting])
    count = min(max(round(_HELD / np.median(np.diff(t))), 1), len(t))
    away = np.stack([readings - rest, rest - readings], axis=1)  # (frames, up and down, axes)
    held = np.lib.stride_tricks.sliding_window_view(away, count, axis=0).min(axis=3)
    shares = held / usual
    # What only follows a larger movement nearby is cross-talk, and must not be magnified.
    largest = np.array([shares[..., part == _PART].max(axis=(1, 2)) for part in _PART]).T
    own = (shares > _LEADING * largest[:, None]) & (shares > _LEAST) & (held > 3 * wander)
    if not own.any():
        raise ProfileError("the face hardly moved after its rest: hold each movement for a second")
    widest = _REACHED * np.where(own, held, 0).max(axis=0)
    return Profile(rest, *np.where(widest > 0, widest, np.nan))


class Subject(Protocol):
    """What a calibration reads of a tracked person."""

    id: int
    readings: np.ndarray | None


class Calibration:
    """Gathers one person's readings: those of `face_id`, or of the first face.

    A `live` person is asked for each movement in turn. A clip is only read.
    """

    def __init__(self, live: bool, face_id: int | None = None) -> None:
        self._live, self._id = live, face_id
        self._times: list[float] = []
        self._readings: list[np.ndarray] = []
        self._asked: float | None = None  # when it first looked for a face
        self._began: float | None = None  # when the rest began, less what was skipped
        self._last_seen = self._elapsed = 0.0
        self.prompt = "Face the camera."
        """What to tell the person."""

    @property
    def progress(self) -> float:
        """From 0 to 1."""
        return min(max(self._elapsed / _STEP_ENDS[-1], 0), 1)

    def watch(self, result: Result, people: Iterable[Subject]) -> bool:
        """Take in a frame's result, and the tracker's people. True once it is over."""
        t, face = result.t or 0.0, next((f for f in result.faces if self._id in (None, f.id)), None)
        self._asked = t if self._asked is None else self._asked
        if face:
            self._id, self._last_seen = face.id, t
            self._began = t + _SETTLING * self._live if self._began is None else self._began
        if self._began is None:
            return t - self._asked > _PATIENCE
        # A clip may go on after its person has left.
        if t - self._last_seen > DEFAULTS.remembered_for and (self._live or result.faces):
            raise ProfileError("the face was lost, or another took its place; keep it in view")
        self._elapsed = t - self._began
        if self._elapsed >= (_STEP_ENDS[-1] if self._live else _LONGEST):
            return True
        self.prompt = _prompt_at(self._elapsed)
        readings = next((person.readings for person in people if person.id == self._id), None)
        in_full_view = face and None not in face.signals.values()
        if readings is not None and in_full_view and self._elapsed >= 0:
            # Say so now if the rest has failed, and not after every movement.
            if self._times and self._times[-1] < self._times[0] + REST_TIME <= t:
                _rest_of(np.array(self._readings))
            self._times.append(t)
            self._readings.append(readings)
        return False

    @property
    def can_skip(self) -> bool:
        """The rest at the start cannot be skipped."""
        return self._elapsed >= _STEP_ENDS[0]

    def skip(self) -> None:
        """Go on to the next movement."""
        if self._began is not None and self.can_skip:
            end = next((end for end in _STEP_ENDS if end > self._elapsed), self._elapsed)
            self._began, self._elapsed = self._began - (end - self._elapsed), end

    def profile(self) -> Profile:
        """Raises ProfileError if what was gathered does not make one."""
        if not self._times:
            raise ProfileError("no face was in full view")
        return profile_of(np.array(self._times), np.array(self._readings))


def _prompt_at(seconds: float) -> str:
    if seconds < _STEP_ENDS[0]:
        return "Rest your face, and look at the camera."
    number, within = divmod(seconds - _STEP_ENDS[0], MOVE_TIME + PAUSE)
    return f"{MOVES[int(number)]}, as far as is comfortable." if within < MOVE_TIME else "Rest."
