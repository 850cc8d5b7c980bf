"""The built-in events: blinks, winks, nods and head shakes."""

import math
from collections import deque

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


class Swings:
    """Finds `count` quick swings of one angle, to and fro, that the other angle does not share.

    A place is a complex number: the angle, and i times the other.
    """

    def __init__(self, count: int, least: float) -> None:
        self._count, self._least = count, least
        self._swings: deque[tuple[float, complex]] = deque(maxlen=count - 1)  # start, and travel
        # This swing's start, its furthest place, and the last place that was still near that
        self._start = self._end = self._near = 0j
        self._started = self._ended = self._t = -math.inf
        self._counted = False

    def update(self, place: complex, t: float) -> bool:
        travel = (self._end - self._start).real
        beyond = (place - self._end).real if travel >= 0 else (self._end - place).real
        if t - self._t > _SWING or t - self._started > 2 * _SWING:
            self._swings.clear()
            self._start, self._end, self._started, self._counted = place, place, t, False
        elif beyond > 0:
            self._end, self._ended = place, t
        elif beyond <= -_REVERSAL:
            if not self._counted:
                self._swings.append((self._started, self._end - self._start))
            self._start, self._started, self._counted = self._near, self._t, False
            self._end, self._ended = place, t
        self._near, self._t = place, t
        travel = abs((self._end - self._start).real)
        if travel < _REVERSAL:  # still at rest
            self._started = t
        if travel < self._least or self._counted or not self._complete():
            return False
        self._swings.clear()
        self._counted = True
        return True

    def _complete(self) -> bool:
        starts, travels = zip(*self._swings, (self._started, self._end - self._start), strict=True)
        sizes = [abs(travel.real) for travel in travels]
        return (
            len(sizes) == self._count
            and self._ended - starts[0] < self._count * _SWING
            and min(sizes) > max(self._least, 0.3 * max(sizes))
            and sum(abs(travel.imag) for travel in travels) < 0.6 * sum(sizes)
        )


class Movements:
    """One person's."""

    def __init__(self) -> None:
        self._blinks, self._nods, self._shakes = Blinks(), Swings(2, _NOD), Swings(3, _SHAKE)

    def update(self, pose: Pose, signals: dict[str, float | None], t: float) -> list[str]:
        names = self._blinks.update(signals["blink_left"], signals["blink_right"], t)
        if self._nods.update(complex(pose.pitch, pose.yaw), t):
            names.append("nod")
        if self._shakes.update(complex(pose.yaw, pose.pitch), t):
            names.append("shake")
        return names
