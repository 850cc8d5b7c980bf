"""Makes a person's profile from their rest, and then their widest movements."""

import numpy as np

from livetrack.behaviour.blendshapes import BLENDSHAPE_SOURCES, SIGNAL_SOURCES
from livetrack.behaviour.profile import Profile
from livetrack.detector.expression import AXES
from livetrack.errors import ProfileError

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


def profile_of(t: np.ndarray, readings: np.ndarray) -> Profile:
    """From (frames,) seconds and (frames, axes) readings that begin with the face at rest."""
    resting, usual = t - t[0] < REST_TIME, _usual_ranges()
    if resting.all() or resting.sum() < 5:
        raise ProfileError(
            f"it needs {REST_TIME:.0f} s of the face at rest, and then its movements"
        )
    rest = np.median(readings[resting], axis=0)
    wander = np.ptp(np.quantile(readings[resting], [0.2, 0.8], axis=0), axis=0)
    if (wander > _RESTLESS * usual[0])[_PART != 1].any():  # blinking is allowed
        raise ProfileError(f"the face moved in the first {REST_TIME:.0f} s: begin at rest")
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


def prompt_at(seconds: float) -> str | None:
    """What to ask for, that long after the rest began. None when it is over."""
    if seconds < REST_TIME + PAUSE / 3:
        return "Rest your face, and look at the camera."
    number, within = divmod(seconds - REST_TIME - PAUSE / 3, MOVE_TIME + PAUSE)
    if number >= len(MOVES):
        return None
    return f"{MOVES[int(number)]}, as far as is comfortable." if within < MOVE_TIME else "Rest."
