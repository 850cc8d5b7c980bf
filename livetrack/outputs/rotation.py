"""A pose's turn as FaceOSC and OpenFace give it."""

from math import asin, atan2, cos, radians, sin

from livetrack.message.writing import Message


def xyz_radians(pose: Message) -> tuple[float, float, float]:
    """The angles of R = Rx Ry Rz, about the camera's axes: x right, y down and z away."""
    # Ours is R = Ry(a) Rx(b) Rz(c).
    a, b, c = (-radians(pose[key]) for key in ("yaw", "pitch", "roll"))
    both = sin(a) * sin(b)
    return (
        atan2(sin(b), cos(a) * cos(b)),
        asin(sin(a) * cos(b)),
        atan2(cos(a) * sin(c) - both * cos(c), cos(a) * cos(c) + both * sin(c)),
    )
