"""What a tracker reports. These records are frozen, and share no buffer with it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, get_args

if TYPE_CHECKING:
    import numpy as np

Status = Literal["connecting", "live", "reconnecting", "ended"]
Phase = Literal["neutral", "onset", "apex", "offset"]
STATUSES: tuple[Status, ...] = get_args(Status)
PHASES: tuple[Phase, ...] = get_args(Phase)


@dataclass(frozen=True, slots=True)
class Pose:
    """The head's turn in degrees, applied in this order, and its place in approximate cm."""

    yaw: float
    """Above 0: turning to their own left."""
    pitch: float
    """Above 0: looking up."""
    roll: float
    """Above 0: tilting to their own right shoulder."""
    x: float
    """Right of the camera's axis, as the picture shows it."""
    y: float
    """Below it."""
    z: float
    """Away from the camera."""


@dataclass(frozen=True, eq=False, slots=True)
class Face:
    id: int
    """Stays with the person."""
    confidence: float
    """0 to 1. It falls as the expected error of the landmarks rises."""
    landmarks: np.ndarray
    """float32 (points, 2): x, y in pixels, with (0, 0) at the centre of the top-left pixel."""
    visible: np.ndarray
    """float32 (points,): 0 for a point that is covered or outside the frame, up to 1."""
    slow: dict[str, np.ndarray] = field(default_factory=dict)
    """Each region's slow features. 0 is this person's neutral face. Empty for a still picture."""
    slowness: dict[str, np.ndarray] = field(default_factory=dict)
    """v'Lv / v'v for each slot of `slow`: the smallest is the slowest."""
    phase: dict[str, Phase] = field(default_factory=dict)
    """Of the mouth, the eyes and the brows; or of another object's one region."""
    pose: Pose | None = None
    """None for an object that is not a face."""
    signals: dict[str, float | None] = field(default_factory=dict)
    """Blinks, mouth, smile and brows, from 0 to 1; None where hidden. Empty for a still picture."""


@dataclass(frozen=True, slots=True)
class Event:
    id: int
    """Rises by one with each event of a tracker."""
    t: float
    face: int
    name: str
    """A region's new phase, as in `mouth_onset`, or `blink`, `nod` and the like, or a gesture."""


@dataclass(frozen=True, eq=False, slots=True)
class Result:
    faces: tuple[Face, ...] = ()
    frame: int | None = None
    """The source's frame number. None, like `t` and `size`, while there are no frames."""
    t: float | None = None
    """Seconds on the source's clock."""
    size: tuple[int, int] | None = None
    """Width and height in pixels."""
    events: tuple[Event, ...] = ()
    """Those that are new since the last result."""
    status: Status = "live"
    captured: float | None = None
    """Unix time at capture. This and the fields below are filled in by a publisher."""
    source: str | None = None
    run: str | None = None
    """Changes when the publisher restarts."""
    seq: int | None = None
    """Counts a run's messages."""
    cause: str | None = None
    """Why the source is `reconnecting`, if that is known."""
