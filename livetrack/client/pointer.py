"""A pointer that is moved with the head."""

import math

from livetrack.client.person import Follower
from livetrack.result import Result


class Pointer:
    """Maps the head's turn to a place on a screen that faces the person.

    Parameters
    ----------
    size : (width, height) in pixels
        Of the screen. The pointer never leaves it: turning past an edge moves the centre along.
    span : float
        Degrees of turn that cross the screen's width.
    dead_zone : float
        Degrees by which the head may tremble without moving the pointer.
    dwell : float or None
        Seconds for which the pointer must stay in one place to click. None never clicks.
    dwell_radius : float
        Pixels that count as one place. The pointer must leave it before it can click again.
    face : int, optional
        The id to follow. By default it is the first face, for as long as that stays.

    Attributes
    ----------
    position : (x, y) in whole pixels
        It starts in the middle, and holds still while there is no face.
    clicked : bool
        Whether the last update ended a dwell.
    """

    def __init__(
        self,
        size: tuple[int, int],
        span: float = 40.0,
        dead_zone: float = 0.3,
        dwell: float | None = 1.0,
        dwell_radius: float = 40.0,
        face: int | None = None,
    ) -> None:
        if not (min(size) >= 1 and span > 0 and dead_zone >= 0 and dwell_radius > 0):
            raise ValueError(
                "size, span and dwell_radius must be above 0, and dead_zone at least 0"
            )
        if dwell is not None and not dwell > 0:
            raise ValueError(f"dwell must be above 0 seconds, or None, not {dwell}")
        self._last, self._gain = complex(size[0] - 1, size[1] - 1), size[0] / span
        self._dead_zone, self._dwell, self._radius = dead_zone, dwell, dwell_radius
        self._follower, self.clicked = Follower(face), False
        self.recentre()

    def recentre(self) -> None:
        """Take the way that the head faces next as the middle of the screen."""
        self._place = self._dwelling_at = self._last / 2
        self._turn: complex | None = None
        self._click_at = math.inf
        self.position = (round(self._place.real), round(self._place.imag))

    def update(self, result: Result) -> tuple[int, int]:
        """Take each result of one source, and return `position`. A new person starts centred."""
        (face, is_same), t, self.clicked = self._follower.find(result), result.t, False
        if face is None or face.pose is None or t is None:
            self._click_at = math.inf
            return self.position
        if not is_same:
            self.recentre()
        turn = -complex(face.pose.yaw, face.pose.pitch)
        self._turn = turn if self._turn is None else self._turn
        if abs(move := turn - self._turn) > self._dead_zone:
            move *= 1 - self._dead_zone / abs(move)
            self._turn, place = self._turn + move, self._place + self._gain * move
            x, y = (
                min(max(place.real, 0), self._last.real),
                min(max(place.imag, 0), self._last.imag),
            )
            self._place, self.position = complex(x, y), (round(x), round(y))
        if abs(self._place - self._dwelling_at) > self._radius:
            self._dwelling_at, self._click_at = self._place, t + (self._dwell or math.inf)
        elif t >= self._click_at:
            self.clicked, self._click_at = True, math.inf
        return self.position
