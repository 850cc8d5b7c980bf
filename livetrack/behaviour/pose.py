"""Head pose, kept still while only the expression changes."""

import math

from livetrack.behaviour.head import HeadFit
from livetrack.result import Pose
from livetrack.shape.similarity import clamp

DEFAULT_FOV = 60.0  # degrees across the frame's longer side
_DEGREES_PER_CM = 9.0  # the most that a head turns as its eyes travel: about a pivot 6 cm back
_TILT_ALLOWED = 1.3  # times that of the line between the eyes
_BACKLASH, _BLINK_BACKLASH = 0.02, 0.1  # cm; a blink pulls the eyes' corners down
_RESTING_SLACK, _SLACK, _MOST_SLACK = 0.3, 0.5, 4.0  # degrees; _SLACK for each unit of expression


class Lens:
    def __init__(self, size: tuple[int, int], fov: float) -> None:
        self._focal = max(size) / 2 / math.tan(math.radians(fov / 2))
        self._centre = complex(size[0] - 1, size[1] - 1) / 2

    def pose(self, fit: HeadFit) -> Pose:
        """Of a fit in the frame's pixels."""
        ray = (fit.origin - self._centre) / self._focal
        length = math.hypot(1, abs(ray))
        # The fit sees the head along the ray, so turn its axes as far as the ray is off centre.
        (across, down, back), (across_z, down_z, back_z) = fit.axes, fit.depths
        along = (ray.conjugate() * back).real
        back += ray * (back_z - along / (1 + length)) / length
        back_z = (back_z - along) / length
        across += ray * (across_z - (ray.conjugate() * across).real / (1 + length)) / length
        down += ray * (down_z - (ray.conjugate() * down).real / (1 + length)) / length
        z = self._focal / fit.scale
        return Pose(
            math.degrees(math.atan2(-back.real, back_z)),
            math.degrees(math.asin(clamp(back.imag, -1, 1))),
            math.degrees(math.atan2(-across.imag, down.imag)),
            ray.real * z,
            ray.imag * z,
            z,
        )


def check_fov(fov: float) -> None:
    if not 1 <= fov <= 170:
        raise ValueError(f"fov must be from 1 to 170 degrees, not {fov}")


class SteadyPose:
    """A detector that sees a mouth open misplaces the rest a little, as if the head had turned.

    But a head that turns carries its eyes with it. So each angle changes only as far as the eyes'
    travel allows, while staying within a slack of the fit that grows with the expression.
    """

    def __init__(self, fitted: Pose, eyes: tuple[complex, complex]) -> None:
        self._pose, self._middle, self._across = fitted, sum(eyes) / 2, eyes[1] - eyes[0]

    def update(
        self,
        fitted: Pose,
        eyes: tuple[complex, complex],
        scale: float,
        expression: float,
        blink: float,
    ) -> Pose:
        """`eyes` are in pixels, `scale` in pixels for each cm, and `expression` in slow units."""
        backlash = scale * (_BACKLASH + _BLINK_BACKLASH * blink)
        travel = _beyond((eyes[0] + eyes[1]) / 2 - self._middle, backlash)
        swing = _beyond(eyes[1] - eyes[0] - self._across, 2 * backlash)
        self._middle, self._across = self._middle + travel, self._across + swing
        turn = travel * _DEGREES_PER_CM / scale
        tilt = -_TILT_ALLOWED * math.degrees((swing / self._across).imag)
        slack = clamp(_RESTING_SLACK + _SLACK * expression, 0, _MOST_SLACK)
        self._pose = Pose(
            _followed(self._pose.yaw, fitted.yaw, turn.real, slack),
            _followed(self._pose.pitch, fitted.pitch, -turn.imag, slack),
            _followed(self._pose.roll, fitted.roll, tilt, slack / 2),
            fitted.x,
            fitted.y,
            fitted.z,
        )
        return self._pose


def _beyond(move: complex, backlash: float) -> complex:
    return move * (1 - backlash / abs(move)) if abs(move) > backlash else 0j


def _followed(angle: float, fitted: float, turn: float, slack: float) -> float:
    angle += clamp(fitted - angle, 0, turn) if turn > 0 else clamp(fitted - angle, turn, 0)
    return clamp(angle, fitted - slack, fitted + slack)
