"""What a program is steered by: one person's pose, signals, and the events that they make."""

import numpy as np

from livetrack.behaviour.head import FACING, learned_head
from livetrack.behaviour.movements import Movements
from livetrack.behaviour.pose import Lens, SteadyPose
from livetrack.behaviour.signals import Signals
from livetrack.behaviour.slow import Behaviour
from livetrack.result import Pose
from livetrack.shape.similarity import Similarity


class Controls:
    def __init__(self, lens: Lens) -> None:
        self._lens, self._head, self._signals = lens, learned_head(), Signals()
        self.restart()

    def restart(self) -> None:
        """After a gap, across which no movement can be followed."""
        self._axes, self._movements = FACING, Movements()
        self._pose: SteadyPose | None = None

    def update(
        self,
        normalised: np.ndarray,
        placement: Similarity,
        covered: np.ndarray | None,
        behaviour: Behaviour,
        t: float,
    ) -> tuple[Pose, dict[str, float | None], list[str]]:
        """`placement` puts the upright, `normalised` shape in the frame."""
        fit = self._head.fit(normalised, self._axes)
        self._axes, front = fit.axes, self._head.from_the_front(normalised, fit)
        signals = self._signals.update(front, fit.axes[2], covered, behaviour.shares)
        fit, (linear, shift), at = fit.moved(placement), placement, normalised.item
        fitted = self._lens.pose(fit)
        eyes = linear * (at(36) + at(39)) / 2 + shift, linear * (at(42) + at(45)) / 2 + shift
        blink = max(signals["blink_left"] or 0, signals["blink_right"] or 0)
        self._pose = self._pose or SteadyPose(fitted, eyes)
        pose = self._pose.update(fitted, eyes, fit.scale, behaviour.expression, blink)
        return pose, signals, self._movements.update(pose, signals, t)
