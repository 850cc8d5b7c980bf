"""Blendshapes and signals from 0 to 1, given how far each axis is from the person's rest."""

import numpy as np

from livetrack.behaviour.profile import Profile
from livetrack.config import TrackerConfig
from livetrack.detector.expression import AXES

# Beside the axes, the levels are made from these. Looks are sines, in the head's own frame.
INPUTS = (*AXES, "shut_left", "shut_right", "look_left", "look_up")
_LOOK = 0.5
_TURNED = 0.93  # the cosine of the turn at which the dead zone has doubled

# The inputs that each is the mean of, and how far from rest it is 1
SIGNAL_SOURCES = {
    "blink_left": ("shut_left", 1.0),
    "blink_right": ("shut_right", 1.0),
    "mouth_open": ("lips", 3.0),
    "smile": ("smile_left smile_right", 1.0),
    "brow_left": ("brow_left", 1.0),
    "brow_right": ("brow_right", 1.0),
}
BLENDSHAPE_SOURCES = {
    "browDownLeft": ("brow_left", -0.6),
    "browDownRight": ("brow_right", -0.6),
    "browInnerUp": ("brow_inner", 1.0),
    "browOuterUpLeft": ("brow_left", 1.0),
    "browOuterUpRight": ("brow_right", 1.0),
    "eyeBlinkLeft": ("shut_left", 1.0),
    "eyeBlinkRight": ("shut_right", 1.0),
    "eyeLookDownLeft": ("look_up", -_LOOK),
    "eyeLookDownRight": ("look_up", -_LOOK),
    "eyeLookInLeft": ("look_left", -_LOOK),
    "eyeLookInRight": ("look_left", _LOOK),
    "eyeLookOutLeft": ("look_left", _LOOK),
    "eyeLookOutRight": ("look_left", -_LOOK),
    "eyeLookUpLeft": ("look_up", _LOOK),
    "eyeLookUpRight": ("look_up", _LOOK),
    "eyeWideLeft": ("lid_left", 0.4),
    "eyeWideRight": ("lid_right", 0.4),
    "jawOpen": ("jaw", 1.0),
    "mouthLeft": ("sideways", 0.8),
    "mouthPucker": ("pucker", 0.7),
    "mouthRight": ("sideways", -0.8),
    "mouthSmileLeft": ("smile_left", 1.0),
    "mouthSmileRight": ("smile_right", 1.0),
}
SIGNALS, BLENDSHAPES = tuple(SIGNAL_SOURCES), tuple(BLENDSHAPE_SOURCES)
Levels = dict[str, float | None]


class Scales:
    """Maps the inputs to the levels. A profile's widest movements take the place of the usual."""

    def __init__(self, config: TrackerConfig, profile: Profile | None) -> None:
        sources = [*SIGNAL_SOURCES.values(), *BLENDSHAPE_SOURCES.values()]
        self._gains = np.zeros((len(sources), len(INPUTS)))
        for gains, (names, usual) in zip(self._gains, sources, strict=True):
            for column in map(INPUTS.index, names.split()):
                full = usual
                if profile and column < len(AXES):
                    own = profile.up[column] if usual > 0 else -profile.down[column]
                    full = usual if np.isnan(own) else own
                gains[column] = 1 / full / len(names.split())
        # The lips' gap and the lids' closure are plain distances, with little cross-talk to hide.
        plain = self._gains[:, [INPUTS.index(n) for n in ("lips", "shut_left", "shut_right")]]
        dead = config.dead_zone * np.where(plain.any(axis=1), 0.2, 1)
        self._gains /= 1 - dead[:, None]
        self._offsets, self._uses = dead / (1 - dead), self._gains != 0

    def levels(
        self, inputs: np.ndarray, hidden: np.ndarray | None, facing: float
    ) -> tuple[Levels, Levels]:
        """The signals and the blendshapes. Those made from a `hidden` input are None.

        `facing` is the cosine of the head's turn. A turned face is read through its depths, which
        are less exact, so the dead zone widens. A full movement still reads 1.
        """
        widening = self._offsets * min((1 - facing) / (1 - _TURNED), 1)
        unbounded = (self._gains.dot(inputs) - self._offsets - widening) / (1 - widening)
        levels = np.minimum(np.maximum(unbounded, 0), 1).tolist()
        if hidden is not None:
            unknown = self._uses.dot(hidden).tolist()
            levels = [None if nil else level for level, nil in zip(levels, unknown, strict=True)]
        blendshapes = dict(zip(BLENDSHAPES, levels[len(SIGNALS) :], strict=True))
        return dict(zip(SIGNALS, levels, strict=False)), blendshapes
