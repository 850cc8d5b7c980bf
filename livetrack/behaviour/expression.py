"""What one person's face is doing: blendshapes, signals and gaze, from one fit."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from livetrack.behaviour.blendshapes import INPUTS, Levels, Scales
from livetrack.behaviour.gaze import Eyeballs
from livetrack.behaviour.neutral import Neutral
from livetrack.behaviour.profile import Profile
from livetrack.config import TrackerConfig
from livetrack.detector.expression import AXES
from livetrack.detector.model import Model
from livetrack.shape import ibug
from livetrack.shape.head import HeadFit
from livetrack.shape.similarity import clamp

_LID_LEFT, _LID_RIGHT = AXES.index("lid_left"), AXES.index("lid_right")
_NARROW = 0.7  # of a person's resting gap, at which narrow eyes begin to be shut
_TURNED_AWAY = 0.75  # the sine of the yaw beyond which the far eye and brow cannot be read


def _parts() -> tuple[np.ndarray, np.ndarray]:
    """(axes, 68): the landmarks that each axis needs in view. (axes,): 1 if on the left side."""
    parts: dict[str, Sequence[int]] = {"brow_left": ibug.LEFT_BROW, "brow_right": ibug.RIGHT_BROW}
    parts |= {
        "lid_left": [43, 44, 46, 47],
        "lid_right": [37, 38, 40, 41],
        "brow_inner": range(20, 24),
    }
    shares = np.zeros((len(AXES), ibug.POINTS), np.float32)
    for row, axis in zip(shares, AXES, strict=True):
        row[parts.get(axis, ibug.UPPER_LIP + ibug.LOWER_LIP)] = 1
    sides = [axis in parts and axis.endswith("left") - axis.endswith("right") for axis in AXES]
    return shares / shares.sum(axis=1, keepdims=True), np.array(sides)


_PARTS, _SIDES = _parts()


class Expression(NamedTuple):
    """One frame's."""

    readings: np.ndarray  # (axes,), the person's own shape included
    signals: Levels
    blendshapes: Levels
    gaze: np.ndarray | None  # (3,) unit vector, in the axes that the head's fit was seen in


class Expressions:
    """Reads one person, frame after frame, and learns their face at rest."""

    def __init__(self, model: Model, config: TrackerConfig, profile: Profile | None) -> None:
        assert model.expression and model.head
        self._reader, self._config = model.expression, config
        self._eyeballs = model.eyes and Eyeballs(model.head, model.eyes.irises)
        self._inputs = np.zeros(len(INPUTS))
        self.use(profile)

    def use(self, profile: Profile | None) -> None:
        """Start afresh from this person's rest and range, or else from the population's."""
        self._scales = Scales(self._config, profile)
        # A model with no depths has another markup, whose resting face is less well known.
        spread = self._reader.spread * (1 if self._eyeballs else 2)
        self.neutral = Neutral(self._reader.rest, spread, self._config)
        if profile:
            self.take_as_rest(profile.rest)

    def take_as_rest(self, readings: np.ndarray) -> None:
        """Forget what was learned. The estimate stays within the noise of these readings."""
        spread = np.minimum(self._reader.spread, 0.5 * self.neutral.noise)
        self.neutral = Neutral(readings, spread, self._config)

    def read(self, fit: HeadFit, visible: np.ndarray | None, learn_for: float) -> Expression:
        """`visible` is each point's, if any is low. The frame counts as `learn_for` seconds."""
        readings, hidden = self._reader.read(fit), self._hidden(fit, visible)
        if learn_for:
            self.neutral.observe(
                readings, learn_for * (np.ones(len(AXES)) if hidden is None else ~hidden)
            )
        rest, inputs, shut = self.neutral.rest, self._inputs, self._config.shut_lids
        inputs[: len(AXES)] = readings - rest
        closures, weights, covered = [], [], []
        gaps = readings.item(_LID_LEFT), readings.item(_LID_RIGHT)
        if hidden is None or not hidden[_LID_LEFT:].any():
            gaps = _together(*gaps)
        for lid, gap in zip((_LID_LEFT, _LID_RIGHT), gaps, strict=True):
            opened = clamp(_NARROW * rest.item(lid), 2 * shut, self._config.open_lids)
            closures.append((opened - gap) / (opened - shut))
            covered.append(hidden is not None and hidden.item(lid))
            is_open = not covered[-1] and closures[-1] < self._config.blink_level
            weights.append(is_open * (1 - max(closures[-1], 0)))
        gaze, look = None, [0.0, 0.0]
        if self._eyeballs and any(weights):
            gaze = self._eyeballs.direction(fit, (weights[1], weights[0]))
            x, y, _ = gaze.dot(fit.rotation).tolist()
            look = [x, -y]
        inputs[len(AXES) :] = closures + look
        if hidden is not None:
            hidden = np.append(hidden, covered + [all(covered)] * 2)
        levels = self._scales.levels(inputs, hidden, fit.rotation.item(2, 2))
        return Expression(readings, *levels, gaze)

    def _hidden(self, fit: HeadFit, visible: np.ndarray | None) -> np.ndarray | None:
        """(axes,): which are covered or turned away; None if all are in view."""
        turn = -fit.rotation.item(0, 2)
        if visible is None and abs(turn) < _TURNED_AWAY:
            return None
        hidden = _SIDES * turn > _TURNED_AWAY
        return (
            hidden
            if visible is None
            else hidden | (_PARTS.dot(visible[: ibug.POINTS]) < self._config.part_visible)
        )


def _together(left: float, right: float) -> tuple[float, float]:
    """Lids mostly move as one, so a small difference between their gaps is noise.

    A large one is a wink, which narrows the other eye too, and so is larger than it looks.
    """
    mean, half = (left + right) / 2, (left - right) / 2
    half *= min(3 * abs(half) / max(mean, 0.05), 1.25)
    return mean + half, mean - half
