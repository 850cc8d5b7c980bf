"""Head pose, kept still while only the expression changes."""

import math

import numpy as np

from livetrack.config import TrackerConfig
from livetrack.result import Gaze, Pose
from livetrack.shape.head import HeadFit
from livetrack.shape.similarity import Similarity, clamp

DEFAULT_FOV = 60.0  # degrees across the frame's longer side
_DEGREES_PER_CM = 9.0  # the most that a head turns as its eyes travel: about a pivot 6 cm back
_TILT_ALLOWED = 1.3  # times that of the line between the eyes
_BLINK_PULL = 0.1  # cm by which a blink pulls the eyes' corners down


class Lens:
    """A pinhole camera of that width and height in pixels, and that field of view in degrees.

    With no field of view, the axis is unknown too, so angles are from the line to the camera.
    """

    def __init__(self, size: tuple[int, int], fov: float | None) -> None:
        self._focal = max(size) / 2 / math.tan(math.radians((fov or DEFAULT_FOV) / 2))
        self._is_known = fov is not None
        self._centre = complex(size[0] - 1, size[1] - 1) / 2

    def look(
        self, fit: HeadFit, similarity: Similarity, gaze: np.ndarray | None = None
    ) -> tuple[Pose, Gaze | None]:
        """Of a fit on the reference, which `similarity` puts in the frame; and of a gaze there."""
        linear, shift = similarity
        ray = (linear * fit.centre + shift - self._centre) / self._focal if self._is_known else 0j
        place = (linear * fit.origin + shift - self._centre) / self._focal
        length, roll = math.hypot(1, abs(ray)), linear / abs(linear)

        def in_camera(x: float, y: float, z: float) -> tuple[complex, float]:
            """The fit sees the head along the ray, so turn as far as the ray is off centre."""
            flat = roll * complex(x, y)
            along = (ray.conjugate() * flat).real
            return flat + ray * (z - along / (1 + length)) / length, (z - along) / length

        (across, _), (down, _), back = (in_camera(*axis) for axis in fit.rotation.T.tolist())
        tilt, z = math.atan2(-across.imag, down.imag), self._focal / (fit.scale * abs(linear))
        pose = Pose(*_yaw_and_pitch(*back), math.degrees(tilt), place.real * z, place.imag * z, z)
        return pose, None if gaze is None else Gaze(*_yaw_and_pitch(*in_camera(*(-gaze).tolist())))


def _yaw_and_pitch(flat: complex, z: float) -> tuple[float, float]:
    """In degrees, of the unit vector that points backwards from the head or the eyes."""
    return math.degrees(math.atan2(-flat.real, z)), math.degrees(math.asin(clamp(flat.imag, -1, 1)))


def check_fov(fov: float) -> None:
    """Raise ValueError for a field of view that no camera has."""
    if not 1 <= fov <= 170:
        raise ValueError(f"fov must be from 1 to 170 degrees, not {fov}")


class SteadyPose:
    """A detector that sees a mouth open misplaces the rest a little, as if the head had turned.

    But a head that turns carries its eyes with it. So each angle changes only as far as the eyes'
    travel allows, while staying within a slack of the fit that grows with the expression.
    """

    def __init__(self, config: TrackerConfig) -> None:
        self._config = config
        self._pose: Pose | None = None
        self._slack, self._t = 0.0, -math.inf

    def update(
        self,
        fitted: Pose,
        eyes: tuple[complex, complex],
        scale: float,
        expression: float,
        blink: float,
        t: float,
    ) -> Pose:
        """`eyes` are in pixels, `scale` in pixels for each cm, and `expression` in slow units."""
        config = self._config
        if self._pose is None:
            self._pose, self._middle, self._across = fitted, sum(eyes) / 2, eyes[1] - eyes[0]
        backlash = scale * (config.eye_backlash + _BLINK_PULL * blink)
        travel = _beyond((eyes[0] + eyes[1]) / 2 - self._middle, backlash)
        swing = _beyond(eyes[1] - eyes[0] - self._across, 2 * backlash)
        self._middle, self._across = self._middle + travel, self._across + swing
        turn = travel * _DEGREES_PER_CM / scale
        tilt = -_TILT_ALLOWED * math.degrees((swing / self._across).imag)
        # A face takes a while to settle after an expression.
        lingering = self._slack * math.exp((self._t - t) / config.neutral_time)
        slack = min(config.resting_slack + config.expression_slack * expression, config.max_slack)
        slack = max(slack, lingering)
        self._slack, self._t = slack, t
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
