"""What a tracker reports. These records are frozen, and share no buffer with it."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, Literal, get_args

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

    @property
    def matrix(self) -> np.ndarray:
        """(4, 4): takes a point of the head to the camera's axes, both in cm.

        The camera's x is right, y down and z away. The head's are the same when it faces the
        camera: x to their own left, y to the chin, and z to the back of the head.
        """
        import numpy as np

        angles = np.radians([self.yaw, self.pitch, self.roll])
        (ca, cb, cc), (sa, sb, sc) = np.cos(angles), np.sin(-angles)
        about_y = np.array([[ca, 0, sa], [0, 1, 0], [-sa, 0, ca]])
        about_x = np.array([[1, 0, 0], [0, cb, -sb], [0, sb, cb]])
        about_z = np.array([[cc, -sc, 0], [sc, cc, 0], [0, 0, 1]])
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = about_y @ about_x @ about_z, (self.x, self.y, self.z)
        return matrix


@dataclass(frozen=True, slots=True)
class Gaze:
    """Where the eyes look, in degrees from the camera's axis."""

    yaw: float
    """Above 0: to their own left."""
    pitch: float
    """Above 0: up."""


POSE_KEYS = tuple(each.name for each in fields(Pose))


def _as(kind: str, titles: str = "", rank: int = 9, needs: str = "id") -> dict[str, Any]:
    """How a face's field is sent and stored. The message, its reader and the tables follow this.

    `kind` is one of `message.fields.KINDS`. `titles` is the pattern of its columns in a CSV file,
    if it has any, and `rank` orders them. The message has the key unless the field `needs` is None.
    """
    return {"kind": kind, "titles": titles, "rank": rank, "needs": needs}


@dataclass(frozen=True, eq=False, slots=True)
class Face:
    """One face, or one object, in one frame. Left and right are the person's own."""

    id: int = field(metadata=_as("count"))
    """From 1. It stays with the person."""
    confidence: float = field(metadata=_as("number"))
    """0 to 1. It falls as the expected error of the landmarks rises."""
    landmarks: np.ndarray = field(metadata=_as("points", "{axis}_{row}", 0))
    """float32 (points, 2): x, y in pixels, with (0, 0) at the centre of the top-left pixel."""
    visible: np.ndarray = field(metadata=_as("vector"))
    """float32 (points,): 0 for a point that is covered or outside the frame, up to 1."""
    slow: dict[str, np.ndarray] = field(
        default_factory=dict, metadata=_as("vectors", "slow_{name}_{row}", 2)
    )
    """Each region's float32 (slots,) slow features, in about 1% of the distance between the outer
    eye corners. 0 is this person's neutral face. Empty for a still picture."""
    slowness: dict[str, np.ndarray] = field(default_factory=dict, metadata=_as("vectors"))
    """v'Lv / v'v for each slot of `slow`: the smallest is the slowest."""
    phase: dict[str, Phase] = field(default_factory=dict, metadata=_as("words", "phase_{name}", 3))
    """Of the mouth, the eyes and the brows; or of another object's one region."""
    pose: Pose | None = field(default=None, metadata=_as("pose", needs="pose"))
    """None for an object that is not a face."""
    signals: dict[str, float | None] = field(
        default_factory=dict, metadata=_as("levels", "{name}", 1, "pose")
    )
    """Blinks, mouth, smile and brows, from 0 to 1; None where hidden. Empty for a still picture."""
    irises: np.ndarray | None = field(
        default=None, metadata=_as("points", "iris_{axis}_{row}", needs="irises")
    )
    """float32 (2, 2) pixels: the centre of the right iris, then of the left. None for a model
    that has none."""
    gaze: Gaze | None = field(default=None, metadata=_as("gaze", "gaze_{row}", needs="irises"))
    """None while the eyes are shut or covered, and for a model that has no irises."""
    blendshapes: dict[str, float | None] = field(
        default_factory=dict, metadata=_as("levels", "{name}", needs="irises")
    )
    """By ARKit's names, from 0 to 1; None where covered. Empty for a model that has no irises."""
    mesh: np.ndarray | None = field(
        default=None, metadata=_as("points", "mesh_{axis}_{row}", needs="mesh")
    )
    """float32 (478, 3) pixels in MediaPipe's order, with z growing away from the camera from a
    mean of 0. None unless it is asked for."""

    @property
    def box(self) -> np.ndarray:
        """float32 (4,): x0, y0, x1, y1 in pixels, tight round the landmarks. It may reach outside
        the frame."""
        import numpy as np

        xs, ys = self.landmarks.T.tolist()
        return np.array([min(xs), min(ys), max(xs), max(ys)], np.float32)

    def to_dict(self) -> dict[str, Any]:
        """The face as the message has it: plain values, rounded, and ready for `json.dumps`."""
        from livetrack.message.writing import face_to_map

        return face_to_map(self)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Face):
            return NotImplemented
        return all(_equal(getattr(self, f.name), getattr(other, f.name)) for f in fields(self))

    def __hash__(self) -> int:
        return hash((self.id, self.confidence))


def _equal(a: Any, b: Any) -> bool:
    """An array's == gives an array, which a dataclass cannot use."""
    import numpy as np

    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(_equal(a[key], b[key]) for key in a)
    return np.array_equal(a, b)


@dataclass(frozen=True, slots=True)
class Event:
    """Something that a face has just done."""

    id: int
    """Rises by one with each event of a tracker."""
    t: float
    """Seconds on the source's clock."""
    face: int
    """The id of the face."""
    name: str
    """A region's new phase, as in `mouth_onset`, or `blink`, `nod` and the like, or a gesture."""


@dataclass(frozen=True, slots=True)
class Result:
    """What is known of one frame, or of a source that has no frame to give."""

    faces: tuple[Face, ...] = ()
    """In order of id."""
    frame: int | None = None
    """The source's frame number. None, like `t` and `size`, while there are no frames."""
    t: float | None = None
    """Seconds on the source's clock."""
    size: tuple[int, int] | None = None
    """Width and height in pixels."""
    events: tuple[Event, ...] = ()
    """Those that are new since the last result."""
    status: Status = "live"
    """`connecting`, `live`, `reconnecting` or `ended`."""
    captured: float | None = None
    """Unix time at capture. This and the fields below are filled in by a publisher."""
    source: str | None = None
    """The source's name, never with credentials."""
    run: str | None = None
    """Changes when the publisher restarts."""
    seq: int | None = None
    """Counts a run's messages."""
    cause: str | None = None
    """Why the source is `reconnecting`, if that is known."""

    def to_dict(self) -> dict[str, Any]:
        """The result as the message has it: plain values, rounded, and ready for `json.dumps`."""
        from livetrack.message.writing import to_message

        return to_message(self)
