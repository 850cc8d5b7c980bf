"""A button that is pressed with a part of the face."""

from typing import Literal

from livetrack.client.person import Follower
from livetrack.result import Face, Result

_WINKS = {"wink_left": ("blink_left", "blink_right"), "wink_right": ("blink_right", "blink_left")}


class Switch:
    """Turns a signal or a blendshape into presses and releases.

    Parameters
    ----------
    name : str
        A signal or a blendshape. `wink_left` and `wink_right` are by how much that eye is more
        shut than the other, so that blinking does not press them.
    press, release : float
        From 0 to 1: the level above which it is pressed, and the lower one that lets it go.
    hold : float
        Seconds for which the level must be above `press`. A dip that stays above `release` counts
        against that time, and does not start it again.
    face : int, optional
        The id to follow. By default it is the first face, for as long as that stays.

    Attributes
    ----------
    pressed : bool
    """

    def __init__(
        self,
        name: str,
        press: float = 0.6,
        release: float = 0.3,
        hold: float = 0.3,
        face: int | None = None,
    ) -> None:
        if not (0 <= release < press <= 1 and hold >= 0):
            raise ValueError("a switch needs 0 <= release < press <= 1, and a hold of at least 0")
        self._name, self._press, self._release, self._hold = name, press, release, hold
        self._follower, self.pressed = Follower(face), False
        self._since: float | None = None  # when the hold began, put later by any dips
        self._t = 0.0

    def update(self, result: Result) -> Literal["press", "release"] | None:
        """Take each result of one source, and say what it changed.

        The switch is released when the face is lost, or the part is covered.
        Raises ValueError if the faces have nothing of the switch's name.
        """
        face, is_same = self._follower.find(result)
        level = self._level(face) if face and is_same else None
        is_held = self._is_held(level, result.t)
        if self.pressed:
            self.pressed = level is not None and level > self._release
            return None if self.pressed else "release"
        self.pressed = is_held
        return "press" if self.pressed else None

    def _is_held(self, level: float | None, t: float | None) -> bool:
        """A level that hovers at `press` dips below it now and then, by noise alone."""
        if level is None or t is None or level <= self._release:
            self._since = None
            return False
        elapsed, self._t = t - self._t, t
        if level >= self._press:
            self._since = t if self._since is None else self._since
            return t - self._since >= self._hold
        if self._since is not None:
            since = self._since + 2 * elapsed  # the time held runs backwards
            self._since = since if since < t else None
        return False

    def _level(self, face: Face) -> float | None:
        levels = face.signals | face.blendshapes
        name, other = _WINKS.get(self._name, (self._name, ""))
        if name not in levels:
            known = ", ".join([*levels, *_WINKS]) if levels else "none"
            raise ValueError(f"no signal or blendshape is named {self._name!r}; there are: {known}")
        level, less = levels[name], levels.get(other, 0.0)
        return None if level is None or less is None else level - less
