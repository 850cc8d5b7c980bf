"""The built-in events: blinks, winks, nods and head shakes."""

import math
from collections import deque
from typing import NamedTuple

from livetrack.result import Pose

_SHUT, _SWEEP = 0.6, 0.4  # of a blink signal: how high it must rise, and by how much
_SINKING = 1.0  # of it in a second
_LONGEST_BLINK, _LONGEST_WINK, _SHORTEST_WINK = 1.0, 2.0, 0.21  # seconds
_ONE_SIDED = 0.45  # by which a winking eye is more shut than the other
_REVERSAL, _NOD, _SHAKE = 1.2, 5.0, 5.0  # degrees
_SWING = 0.7  # seconds at most


class Blinks:
    """Each comes as the eyes open again, since only then is it known not to be a doze."""

    def __init__(self) -> None:
        self._since: float | None = None
        self._left = self._right = self._open = self._t = 0.0

    def update(self, left: float | None, right: float | None, t: float) -> list[str]:
        elapsed, self._t = t - self._t, t
        if left is None or right is None:
            self._since, self._open = None, 1.0
            return []
        most = max(left, right)
        if self._since is None:
            # Lids that sink slowly, as when someone looks down, take the open level with them.
            self._open = min(most, self._open + _SINKING * elapsed)
            if most > max(_SHUT, self._open + _SWEEP):
                self._since, self._left, self._right = t, left, right
            return []
        self._left, self._right = max(self._left, left), max(self._right, right)
        if most > max(self._left, self._right) - _SWEEP:
            return []
        lasted, self._since, self._open = t - self._since, None, most
        if abs(self._left - self._right) > _ONE_SIDED and lasted > _SHORTEST_WINK:
            side = "left" if self._left > self._right else "right"
            return [f"wink_{side}"] if lasted < _LONGEST_WINK else []
        return ["blink"] if lasted < _LONGEST_BLINK else []


class _Sample(NamedTuple):
    t: float
    angle: float
    other: float


class Swings:
    """Finds `count` quick swings of one angle, to and fro, that the other angle does not share."""

    def __init__(self, count: int, least: float) -> None:
        self._count, self._least = count, least
        self._swings: deque[tuple[_Sample, _Sample]] = deque(maxlen=count - 1)
        self._start = self._end = self._lingered = _Sample(-math.inf, 0, 0)
        self._counted = False

    def update(self, angle: float, other: float, t: float) -> bool:
        now, start, end = _Sample(t, angle, other), self._start, self._end
        beyond = (angle - end.angle) * math.copysign(1, end.angle - start.angle)
        if t - self._lingered.t > _SWING or t - start.t > 2 * _SWING:
            self._swings.clear()
            self._start = self._end = self._lingered = now
            self._counted = False
        elif beyond > 0:
            self._end = self._lingered = now
        elif beyond > -_REVERSAL:
            self._lingered = now
        else:
            if not self._counted:
                self._swings.append((start, end))
            self._start, self._end, self._counted = self._lingered, now, False
            self._lingered = now
        if abs(self._end.angle - self._start.angle) < _REVERSAL:  # still at rest
            self._start = self._start._replace(t=t)
        if self._counted or len(self._swings) < self._count - 1 or not self._complete():
            return False
        self._swings.clear()
        self._counted = True
        return True

    def _complete(self) -> bool:
        swings = [*self._swings, (self._start, self._end)]
        sizes = [abs(end.angle - start.angle) for start, end in swings]
        others = sum(abs(end.other - start.other) for start, end in swings)
        quick = self._end.t - swings[0][0].t < self._count * _SWING
        return (
            quick and min(sizes) > max(self._least, 0.3 * max(sizes)) and others < 0.6 * sum(sizes)
        )


class Movements:
    """One person's."""

    def __init__(self) -> None:
        self._blinks, self._nods, self._shakes = Blinks(), Swings(2, _NOD), Swings(3, _SHAKE)

    def update(self, pose: Pose, signals: dict[str, float | None], t: float) -> list[str]:
        names = self._blinks.update(signals["blink_left"], signals["blink_right"], t)
        if self._nods.update(pose.pitch, pose.yaw, t):
            names.append("nod")
        if self._shakes.update(pose.yaw, pose.pitch, t):
            names.append("shake")
        return names
