"""A turn in other programs' terms. The axes are the camera's: x right, y down and z away.

Ours is R = Ry(-yaw) Rx(-pitch) Rz(-roll), in degrees.
"""

from math import asin, atan2, cos, radians, sin

from livetrack.message.writing import Message

Vector = tuple[float, float, float]


def matrix(yaw: float, pitch: float, roll: float) -> tuple[Vector, Vector, Vector]:
    """The rows of R. They are plain numbers, which take a tenth of the time of `Pose.matrix`."""
    a, b, c = -radians(yaw), -radians(pitch), -radians(roll)
    ca, cb, cc, sa, sb, sc = cos(a), cos(b), cos(c), sin(a), sin(b), sin(c)
    return (
        (ca * cc + sa * sb * sc, sa * sb * cc - ca * sc, sa * cb),
        (cb * sc, cb * cc, -sb),
        (ca * sb * sc - sa * cc, sa * sc + ca * sb * cc, ca * cb),
    )


def xyz_radians(pose: Message) -> Vector:
    """The angles of R = Rx Ry Rz, as FaceOSC and OpenFace give them."""
    x, y, z = matrix(pose["yaw"], pose["pitch"], pose["roll"])
    return atan2(-y[2], z[2]), asin(x[2]), atan2(-x[1], x[0])


def quaternion(yaw: float, pitch: float, roll: float) -> tuple[float, float, float, float]:
    """R as x, y, z, w."""
    a, b, c = -radians(yaw) / 2, -radians(pitch) / 2, -radians(roll) / 2
    ca, cb, cc, sa, sb, sc = cos(a), cos(b), cos(c), sin(a), sin(b), sin(c)
    return (
        ca * sb * cc + sa * cb * sc,
        sa * cb * cc - ca * sb * sc,
        ca * cb * sc - sa * sb * cc,
        ca * cb * cc + sa * sb * sc,
    )


def direction(yaw: float, pitch: float) -> Vector:
    """The unit vector along which a head or an eye looks."""
    a, b = radians(yaw), radians(pitch)
    return sin(a) * cos(b), -sin(b), -cos(a) * cos(b)
