"""Tells whether a face would make a gesture by chance, as it blinks or talks.

The example's own frames are played again in the rhythm of each, to the gesture's own spotter.
"""

import numpy as np

from livetrack.behaviour.texture import regions_for
from livetrack.config import DEFAULTS
from livetrack.detector.expression import AXES
from livetrack.detector.model import Model
from livetrack.gestures.gesture import Example, Gesture
from livetrack.gestures.spotter import Spotter
from livetrack.shape.head import Head, shipped_head

_TIMES = np.arange(90) / 30
_LIDS, _LIPS = [AXES.index("lid_left"), AXES.index("lid_right")], AXES.index("lips")
_BLINKS = (0.25, 0.35, 0.45)  # seconds from open to open
_SYLLABLES = (0.25, 0.4, 0.6)  # seconds
_SPEECH = 0.6  # cm by which the lips part in an ordinary syllable
_OTHER = [AXES.index(axis) for axis in ("smile_left", "smile_right", "pucker", "sideways")]
_LIKE_REST = 0.35  # how far the mouth's other axes may be from rest, in a frame of talk


def set_off_by(model: Model, gesture: Gesture, example: Example) -> str | None:
    """`blinking` or `talking`, if either would be taken for the gesture."""
    if not model.expression:
        return None
    head = Head(shipped_head())  # an example has only the landmarks
    fits = (head.fit(model.reference.normalise(shape), None) for shape in example.shapes)
    readings = np.array([model.expression.read(fit) for fit in fits])
    regions = regions_for(model)
    frames = np.array(list(regions.describe_all(example.shapes, example.textures)))
    # A wink's frames are nearer to open eyes than to a blink, by the eye that is more open.
    shut = 1 - (readings[:, _LIDS] / np.maximum(readings[0, _LIDS], 0.1)).max(axis=1)
    moves = readings - readings[0]
    parted = np.where(np.abs(moves[:, _OTHER]).max(axis=1) < _LIKE_REST, moves[:, _LIPS], np.inf)
    blinks = [
        np.interp(_TIMES, 1 + each * np.array([0, 0.3, 0.5, 1]), [0, 1, 1, 0]) for each in _BLINKS
    ]
    talk = [
        np.interp(_TIMES, 1 + each * np.array([0, 0.5, 1]), [0, _SPEECH, 0]) for each in _SYLLABLES
    ]
    ordinary = [("talking", "mouth", parted, talk)]
    if shut.max() > DEFAULTS.blink_level:
        ordinary.append(("blinking", "eyes", shut, blinks))
    for name, part, levels, courses in ordinary:
        played, span = np.tile(frames[0], (len(_TIMES), 1)), regions.by_name[part].span
        for course in courses:
            nearest = np.abs(levels - course[:, None]).argmin(axis=1)
            shares = np.minimum(course / np.maximum(levels[nearest], 1e-3), 1)[:, None]
            played[:, span] = frames[0, span] + shares * (frames[nearest] - frames[0])[:, span]
            if any(map(Spotter(gesture, DEFAULTS).update, played, _TIMES)):
                return name
    return None
