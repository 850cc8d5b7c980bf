"""What a program is steered by: one person's pose, expression, and the events that they make."""

from typing import NamedTuple

import numpy as np

from livetrack.behaviour.expression import Expression, Expressions
from livetrack.behaviour.movements import Movements
from livetrack.behaviour.pose import Lens, SteadyPose
from livetrack.behaviour.profile import Profile
from livetrack.config import TrackerConfig
from livetrack.detector.model import Model
from livetrack.result import Gaze, Pose
from livetrack.shape.similarity import Similarity
from livetrack.timing import is_due

_FIRST_EVIDENCE = 0.5  # seconds that a first frame, or a still picture, counts for


class Control(NamedTuple):
    """One frame's."""

    pose: Pose
    gaze: Gaze | None
    expression: Expression
    events: list[str]


class Controls:
    """One person's. The model must be of a face."""

    def __init__(
        self, model: Model, lens: Lens, config: TrackerConfig, profile: Profile | None = None
    ) -> None:
        assert model.head
        self._lens, self._head, self._config = lens, model.head, config
        self.expressions = Expressions(model, config, profile)
        self._started: float | None = None
        self.restart()

    def restart(self) -> None:
        """After a gap, across which no movement can be followed."""
        self._movements, self._pose = Movements(self._config), SteadyPose(self._config)

    def update(
        self,
        points: np.ndarray,
        depths: np.ndarray | None,
        similarity: Similarity,
        visible: np.ndarray | None,
        t: float,
        movement: float = 0.0,
    ) -> Control:
        """`similarity` puts the complex `points`, which lie on the reference, in the frame.

        `visible` is each one's, if any is low. `movement` is the size of the largest slow features.
        """
        interval = 3 * self._config.sample_interval
        if self._started is None:
            self._started, evidence = t, _FIRST_EVIDENCE
        else:
            evidence = interval * is_due(self._started, self._t, t, interval)
        self._t: float = t
        fit, (linear, shift), at = self._head.fit(points, depths), similarity, points.item
        expression = self.expressions.read(fit, visible, evidence)
        fitted, gaze = self._lens.look(fit, similarity, expression.gaze)
        eyes = linear * (at(36) + at(39)) / 2 + shift, linear * (at(42) + at(45)) / 2 + shift
        left, right = expression.signals["blink_left"], expression.signals["blink_right"]
        scale = fit.scale * abs(linear)
        pose = self._pose.update(fitted, eyes, scale, movement, max(left or 0, right or 0), t)
        return Control(pose, gaze, expression, self._movements.update(pose, left, right, t))
