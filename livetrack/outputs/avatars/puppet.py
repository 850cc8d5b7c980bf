"""What an avatar should show. A message has gaps, but an avatar needs every value all the time."""

import math
from typing import NamedTuple

from livetrack.message.writing import HEARTBEAT, Message

_SIDES = ("Left", "Right")
_EYE = ("Blink", "LookDown", "LookIn", "LookOut", "LookUp", "Squint", "Wide")


def _both(*names: str) -> list[str]:
    return [name + side for name in names for side in _SIDES]


ARKIT = (
    *(f"eye{name}{side}" for side in _SIDES for name in _EYE),
    *("jawForward", *_both("jaw"), "jawOpen", "mouthClose", "mouthFunnel", "mouthPucker"),
    *_both("mouth", "mouthSmile", "mouthFrown", "mouthDimple", "mouthStretch"),
    *("mouthRollLower", "mouthRollUpper", "mouthShrugLower", "mouthShrugUpper"),
    *_both("mouthPress", "mouthLowerDown", "mouthUpperUp", "browDown"),
    *("browInnerUp", *_both("browOuterUp"), "cheekPuff", *_both("cheekSquint", "noseSneer")),
    "tongueOut",
)
"""All 52 blendshapes, in the order of Unreal's list."""

_REST = dict.fromkeys((*ARKIT, "mouth_open", "yaw", "pitch", "roll"), 0.0)
# The signal that stands in for each blendshape, where a model or a recording has none
_STAND_INS = {
    "eyeBlinkLeft": "blink_left",
    "eyeBlinkRight": "blink_right",
    "jawOpen": "mouth_open",
    "mouthSmileLeft": "smile",
    "mouthSmileRight": "smile",
    "browOuterUpLeft": "brow_left",
    "browOuterUpRight": "brow_right",
}
_FULL_LOOK = 0.5  # the sine of the eyes' turn at which an `eyeLook` is 1
_HOLD, _AT_REST = 0.3, 1.0  # seconds without a value until it starts to relax, and until it is 0


class Act(NamedTuple):
    """One frame of an avatar. Left and right are the person's own."""

    levels: dict[str, float]
    """ARKit's blendshapes, the signal `mouth_open`, and the head's `yaw`, `pitch` and `roll`."""
    place: tuple[float, float, float]
    """The pose's x, y and z."""
    face: Message | None
    """None while the face is lost."""

    @property
    def turn(self) -> tuple[float, float, float]:
        return self.levels["yaw"], self.levels["pitch"], self.levels["roll"]

    @property
    def look(self) -> tuple[float, float]:
        """The eyes' yaw and pitch in the head, so that bones and blendshapes agree."""
        levels = self.levels
        left = levels["eyeLookOutLeft"] - levels["eyeLookInLeft"]
        up = levels["eyeLookUpLeft"] - levels["eyeLookDownLeft"]
        return math.degrees(math.asin(_FULL_LOOK * left)), math.degrees(math.asin(_FULL_LOOK * up))


class Puppet:
    """Follows the face with the lowest id. What is covered or lost is held, and then relaxes."""

    def __init__(self) -> None:
        self._t = 0.0
        self._seen_at = -math.inf
        self._known, self._place = _REST, (0.0, 0.0, 0.0)  # as each was last seen
        self._missing_since: dict[str, float] = {}
        self._bystanders: list[int] = []

    def act(self, message: Message, faces: list[Message] | None = None) -> Act | None:
        """None while there is nobody to show. `faces` narrows the choice of the message's."""
        before, t = self._t, message["t"]
        self._t = before + HEARTBEAT if t is None else t
        ended = message["status"] == "ended" or self._t < before
        if face := self._chosen(message["faces"] if faces is None else faces):
            pose = face["pose"]
            self._seen_at, self._place = self._t, (pose["x"], pose["y"], pose["z"])
            return Act(self._bridged(_levels(face), before), self._place, face)
        if before - self._seen_at >= _AT_REST:
            return None
        if ended:
            self._known, self._seen_at = _REST, -math.inf
        return Act(self._bridged(dict.fromkeys(_REST), before), self._place, None)

    def _chosen(self, faces: list[Message]) -> Message | None:
        """Someone who was seen beside the person does not take over during a short loss."""
        waiting = self._bystanders if 0 <= self._t - self._seen_at < _AT_REST else ()
        for face in faces:
            if face.get("pose") and face["id"] not in waiting:
                self._bystanders = [other["id"] for other in faces if other is not face]
                return face
        return None

    def _bridged(self, levels: dict, before: float) -> dict[str, float]:
        if None not in levels.values():
            self._known, self._missing_since = levels, {}
            return levels
        missing = [name for name, level in levels.items() if level is None]
        self._missing_since = {name: self._missing_since.get(name, before) for name in missing}
        self._known = levels | {name: self._known.get(name, 0.0) for name in missing}
        return self._known | {
            name: self._known[name] * _share_left(self._t - since)
            for name, since in self._missing_since.items()
        }


def _levels(face: Message) -> dict[str, float | None]:
    signals, pose = face.get("signals", {}), face["pose"]
    shapes = face.get("blendshapes") or {s: signals.get(name) for s, name in _STAND_INS.items()}
    return {
        **_REST,
        **shapes,
        "mouth_open": signals.get("mouth_open"),
        "yaw": pose["yaw"],
        "pitch": pose["pitch"],
        "roll": pose["roll"],
    }


def _share_left(missing_for: float) -> float:
    return min(max((_AT_REST - missing_for) / (_AT_REST - _HOLD), 0.0), 1.0)
