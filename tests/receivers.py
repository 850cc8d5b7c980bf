"""Reads each avatar format as its receivers do, into the person's own terms."""

import socket
import struct
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from pylivelinkface import FaceBlendShape, PyLiveLinkFace
from pythonosc.osc_packet import OscPacket
from scipy.spatial.transform import Rotation


class Shown(NamedTuple):
    """What an avatar does. Directions are towards the person's own left, and up."""

    nose: np.ndarray  # where it points
    crown: float  # how far it leans to the left
    eyes: np.ndarray  # where they point, in the head
    shut: tuple[float, float]  # the left eye, and the right
    smile: tuple[float, float]  # likewise
    place: np.ndarray | None = None  # in cm: to the left, up, and towards the camera


def listener(host="127.0.0.1", port=0):
    each = socket.socket(type=socket.SOCK_DGRAM)
    each.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 20)
    each.bind((host, port))
    each.setblocking(False)
    return each


def datagrams(listener):
    with suppress(BlockingIOError):
        while True:
            yield listener.recv(65535)


def vmc_frames(packets):
    """Each has the bones, the blendshapes and `OK` as they stand at an `Apply`."""
    frame = {}
    for message in (timed.message for p in packets for timed in OscPacket(p).messages):
        if message.address == "/VMC/Ext/Blend/Apply":
            yield frame
            frame = {}
        elif message.address == "/VMC/Ext/Bone/Pos":
            frame[message.params[0]] = Rotation.from_quat(message.params[4:])
        elif message.address == "/VMC/Ext/Blend/Val":
            frame[message.params[0]] = message.params[1]
        else:
            frame[message.address.rpartition("/")[2]] = message.params


def vmc(packets):
    """In Unity an avatar faces along z, with y up and x to its right."""
    for frame in vmc_frames(packets):
        assert frame["Blink_L"] == frame["EyeBlinkLeft"]
        assert frame["Blink_R"] == frame["EyeBlinkRight"]
        assert frame["LeftEye"].approx_equal(frame["RightEye"])
        yield Shown(
            frame["Head"].apply([0, 0, 1])[:2] * (-1, 1),
            -frame["Head"].apply([0, 1, 0])[0],
            3 * frame["LeftEye"].apply([0, 0, 1])[:2] * (-1, 1),
            (frame["Blink_L"], frame["Blink_R"]),
            (frame["MouthSmileLeft"], frame["MouthSmileRight"]),
        )


def ifacialmocap_fields(packet, separator="-"):
    shapes, turns = (part.split("|")[:-1] for part in packet.decode("ascii").split("="))
    weights = {name: int(weight) / 100 for name, weight in (s.split(separator) for s in shapes)}
    return weights | {n: np.array(v.split(","), float) for n, v in (t.split("#") for t in turns)}


def ifacialmocap(packets):
    """The app's sample for Unity gives an avatar that is the person's mirror image."""

    def turned(angles, axis):
        return Rotation.from_euler("YXZ", [-angles[1], angles[0], -angles[2]], True).apply(axis)

    for fields in map(ifacialmocap_fields, packets):
        assert len(fields) == 55
        yield Shown(
            turned(fields["head"], [0, 0, 1])[:2],
            turned(fields["head"], [0, 1, 0])[0],
            turned(fields["leftEye"], [0, 0, 1])[:2],
            (fields["eyeBlink_R"], fields["eyeBlink_L"]),
            (fields["mouthSmile_R"], fields["mouthSmile_L"]),
            fields["head"][3:] * (-100, 100, 100),
        )


def livelink_curves(packet):
    found, face = PyLiveLinkFace.decode(packet)
    assert (found, face.name) == (True, "livetrack")
    return {shape.name: face.get_blendshape(shape) for shape in FaceBlendShape}


def livelink(packets):
    """In the app's own takes, an eye's yaw rises with EyeLookInLeft, and its pitch with Down."""
    for curves in map(livelink_curves, packets):
        yield Shown(
            np.sin([curves["HeadYaw"], curves["HeadPitch"]]),
            -np.sin(curves["HeadRoll"]),
            -np.sin([curves["LeftEyeYaw"], curves["RightEyePitch"]]),
            (curves["EyeBlinkLeft"], curves["EyeBlinkRight"]),
            (curves["MouthSmileLeft"], curves["MouthSmileRight"]),
        )


OPENSEEFACE = np.dtype(
    [
        *(("time", "<f8"), ("id", "<i4"), ("size", "<f4", 2), ("open", "<f4", 2)),
        *(("success", "u1"), ("error", "<f4"), ("quaternion", "<f4", 4), ("euler", "<f4", 3)),
        *(("place", "<f4", 3), ("confidence", "<f4", 68), ("flat", "<f4", (68, 2))),
        *(("solid", "<f4", (70, 3)), ("features", "<f4", 14)),
    ]
)
assert OPENSEEFACE.itemsize == struct.calcsize("<di4fB11f68f136f210f14f") == 1785


def openseeface(packets):
    """As OpenSee.cs and OpenSeeIKTarget.cs, once they are calibrated on a face that is straight."""

    def converted(x, y, z, w):
        return Rotation.from_quat([-y, -x, z, w])

    for (face,) in (np.frombuffer(packet, OPENSEEFACE) for packet in packets):
        head = converted(*face["quaternion"]) * converted(1, 1, 0, 0).inv()
        solid, features = face["solid"] * (1, -1, 1), face["features"]
        look = solid[66] - solid[68]
        np.testing.assert_allclose(look, solid[67] - solid[69], atol=1e-6)
        # The avatar is not mirrored, and has Unity's axes.
        yield Shown(
            head.apply([0, 0, 1])[:2] * (-1, 1),
            -head.apply([0, 1, 0])[0],
            look[:2] * (-1, 1) / np.linalg.norm(look),
            (1 - face["open"][1], 1 - face["open"][0]),
            (features[8], features[10]),
            face["place"][[1, 0, 2]] * (-15, 15, 15),
        )


RECEIVERS = {each.__name__: each for each in (vmc, ifacialmocap, livelink, openseeface)}
