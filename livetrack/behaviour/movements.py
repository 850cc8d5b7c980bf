"""The built-in events: blinks, winks, nods and head shakes."""

import math
from collections import deque

from livetrack.config import TrackerConfig
from livetrack.result import Pose


class Blinks:
    """Blinks and winks come as the eyes open again, since only then is their length known.

    A wink always narrows the other eye a little, so the two are judged together.
    """

    def __init__(self, config: TrackerConfig) -> None:
        self._config, self._t = config, -math.inf
        self._seconds: dict[str, float] = {}  # spent each way since the eyes were last open
        self._was_open, self._peak = False, 0.0

    def update(self, left: float | None, right: float | None, t: float) -> list[str]:
        """`left` and `right` are the eyes' closures from 0 to 1, or None if hidden."""
        config, seconds, elapsed, self._t = self._config, self._seconds, t - self._t, t
        if left is None or right is None:
            self._seconds, self._was_open = {}, False
            return []
        if max(left, right) > config.blink_level * (config.phase_hysteresis if seconds else 1):
            way = (
                "blink"
                if abs(left - right) < config.one_sided
                else "wink_left"
                if left > right
                else "wink_right"
            )
            self._peak = max(left, right, self._peak if seconds else 0)
            before = seconds.get(way, 0)
            seconds[way] = before + (elapsed if seconds or self._was_open else 0)
            return ["eyes_closed"] * bool(
                way == "blink" and before <= config.longest_blink < seconds[way]
            )
        self._seconds, was_open, self._was_open = {}, self._was_open, True
        if not (seconds and was_open):
            return []
        lasted, both = sum(seconds.values()), seconds.pop("blink", None)
        wink = max(seconds, key=seconds.__getitem__, default=None)
        if wink and seconds[wink] >= max(config.shortest_wink, both or 0):
            return [wink] * bool(lasted < 2 * config.longest_blink)
        # Lids that linger half shut are following a look downwards.
        is_quick = lasted * (1 - self._peak) < config.shortest_wink / 2
        return ["blink"] * bool(is_quick and lasted < config.longest_blink)


class Swings:
    """Finds `count` quick swings of one angle, to and fro, that the other angle does not share.

    A place is a complex number: the angle, and i times the other.
    """

    def __init__(self, count: int, least: float, longest: float) -> None:
        self._count, self._least, self._longest = count, least, longest
        self._reversal = least / 4
        self._swings: deque[tuple[float, complex]] = deque(maxlen=count - 1)  # start, and travel
        # This swing's start, its furthest place, and the last place that was still near that
        self._start = self._end = self._near = 0j
        self._started = self._ended = self._t = -math.inf
        self._counted = False

    def update(self, place: complex, t: float) -> bool:
        """True if the last swing has just gone far enough. `place` is in degrees."""
        travel = (self._end - self._start).real
        beyond = (place - self._end).real if travel >= 0 else (self._end - place).real
        if t - self._t > self._longest or t - self._started > 2 * self._longest:
            self._swings.clear()
            self._start, self._end, self._started, self._counted = place, place, t, False
        elif beyond > 0:
            self._end, self._ended = place, t
        elif beyond <= -self._reversal:
            if not self._counted:
                self._swings.append((self._started, self._end - self._start))
            self._start, self._started, self._counted = self._near, self._t, False
            self._end, self._ended = place, t
        self._near, self._t = place, t
        travel = abs((self._end - self._start).real)
        if travel < self._reversal:  # still at rest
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
            and self._ended - starts[0] < self._count * self._longest
            and min(sizes) > max(self._least, 0.3 * max(sizes))
            and sum(abs(travel.imag) for travel in travels) < 0.6 * sum(sizes)
        )


class Movements:
    """One person's."""

    def __init__(self, config: TrackerConfig) -> None:
        self._blinks, self._nods, self._shakes = (
            Blinks(config),
            Swings(2, config.nod_angle, config.swing_time),
            Swings(3, config.shake_angle, config.swing_time),
        )

    def update(self, pose: Pose, left: float | None, right: float | None, t: float) -> list[str]:
        """The names of the events that end in this frame. `left` and `right` are the blinks."""
        names = self._blinks.update(left, right, t)
        if self._nods.update(complex(pose.pitch, pose.yaw), t):
            names.append("nod")
        if self._shakes.update(complex(pose.yaw, pose.pitch), t):
            names.append("shake")
        return names
