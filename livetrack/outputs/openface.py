"""A face in OpenFace's terms: millimetres and radians, with x right, y down and z away."""

import math

import numpy as np

from livetrack.outputs.rotation import direction, matrix, xyz_radians
from livetrack.result import Face
from livetrack.shape import ibug
from livetrack.shape.head import shipped_head

POSE_TITLES = ["pose_Tx", "pose_Ty", "pose_Tz", "pose_Rx", "pose_Ry", "pose_Rz"]
_GAZE_TITLES = [f"gaze_{eye}_{axis}" for eye in "01" for axis in "xyz"]
_GAZE_TITLES += ["gaze_angle_x", "gaze_angle_y"]
_POINT_TITLES = [f"{axis}_{point}" for axis in "XYZ" for point in range(ibug.POINTS)]


def pose_columns(face: Face) -> list[float]:
    if not (pose := face.pose):
        return []
    angles = xyz_radians({"yaw": pose.yaw, "pitch": pose.pitch, "roll": pose.roll})
    return [round(value, 4) for value in (10 * pose.x, 10 * pose.y, 10 * pose.z, *angles)]


class GazeAndPoints:
    """The columns of gaze and of 3D landmarks, for faces like `example`. `fov` is in degrees."""

    def __init__(self, example: Face, fov: float) -> None:
        self._has_gaze, self._spread = example.irises is not None, math.tan(math.radians(fov / 2))
        self.titles = _GAZE_TITLES * self._has_gaze + _POINT_TITLES * bool(example.pose)
        if example.pose:
            head = shipped_head()
            shape = head["head_shape"]
            # The pose's distance comes from the face's size, so it is that of the face's middle.
            self._shape = 10 * (shape - np.average(shape, axis=0, weights=head["head_weights"]))

    def columns(self, face: Face, size: tuple[int, int]) -> np.ndarray:
        """NaN for a gaze that is not known."""
        numbers = np.full(len(self.titles), np.nan)
        if face.gaze:
            x, y, z = direction(face.gaze.yaw, face.gaze.pitch)
            gaze = x, y, z, x, y, z, math.atan2(x, -z), math.atan2(y, -z)
            numbers[: len(gaze)] = [round(value, 4) for value in gaze]
        if pose := face.pose:
            # Each landmark is put on its ray, at the depth that it has on the average head.
            points = numbers[-len(_POINT_TITLES) :].reshape(3, -1)
            points[2] = 10 * pose.z + self._shape.dot(matrix(pose.yaw, pose.pitch, pose.roll)[2])
            centre, focal = ((size[0] - 1) / 2, (size[1] - 1) / 2), max(size) / 2 / self._spread
            points[:2] = (face.landmarks - centre).T * (points[2] / focal)
            points.round(2, out=points)
        return numbers
