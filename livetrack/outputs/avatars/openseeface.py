"""OpenSeeFace's packets, for VTube Studio, VSeeFace and VPuppr."""

import math
import struct
import time
from itertools import chain

import numpy as np

from livetrack.message.writing import Message
from livetrack.outputs.avatars.puppet import Act, Puppet
from livetrack.outputs.network import HostPort, datagram_socket
from livetrack.outputs.packet import Packet
from livetrack.outputs.rotation import direction, matrix, quaternion
from livetrack.shape import ibug
from livetrack.shape.head import Head, shipped_head

# iBUG's points in OpenSeeFace's order. It has one corner for both lips, among the inner ones.
_ORDER = [*range(48), *range(49, 54), *range(55, 60), 48, 61, 62, 63, 54, 65, 66, 67]
_LIDS = (37, 38, 40, 41), (43, 44, 46, 47)  # of the right eye, and of the left
_NOSE_TIP = 30
_UNIT = 15.0  # cm in one of OpenSeeFace's units
_EYEBALL = 1.05  # cm from its centre to the pupil
_START, _FEATURES = struct.Struct("<di4fB11f"), struct.Struct("<14f")


class OpenSeeFace:
    """Sends every face. Receivers look for id 0, so the ids count the faces that are there."""

    def __init__(self, to: HostPort) -> None:
        self.name, self._socket = f"OpenSeeFace at {to}", datagram_socket(to)
        self._puppets: list[Puppet] = []
        self._head, self._time = Head(shipped_head()), 0.0
        self._nose = self._head.shape[_NOSE_TIP].tolist()
        # Gives the 66 points, and then the middle of each eye twice: for its pupil and its ball.
        points = np.eye(ibug.POINTS)
        self._pick = np.vstack([points[_ORDER], *[points[list(e)].mean(axis=0) for e in _LIDS] * 2])
        self._from_nose = (self._pick - points[_NOSE_TIP]) / _UNIT

    def send(self, packet: Packet) -> None:
        """With no face nothing is sent, which is how a receiver knows that it is lost."""
        message, records = packet.message, []
        faces = [face for face in message["faces"] if len(face["landmarks"]) == ibug.POINTS]
        self._puppets += [Puppet() for _ in range(len(faces) - len(self._puppets))]
        # A receiver ignores a packet whose time is not later than the last one's.
        self._time = max(message["captured"] or time.time(), self._time + 1e-4)
        for number, puppet in enumerate(self._puppets):
            act = puppet.act(message, faces)
            if act and act.face:
                faces = [face for face in faces if face is not act.face]
                records.append(self._record(number, act, act.face, message["size"] or [0, 0]))
        if records:
            self._socket.send(b"".join(records))

    def _record(self, number: int, act: Act, face: Message, size: list[int]) -> bytes:
        opened = 1 - act.levels["eyeBlinkRight"], 1 - act.levels["eyeBlinkLeft"]
        start = _START.pack(self._time, number, *size[:2], *opened, True, 0, *self._pose(act))
        points = np.fromiter(chain.from_iterable(face["landmarks"]), float, 2 * ibug.POINTS)
        confidences = self._pick[:68].dot(face["visible"]) * face["confidence"]
        flat = self._pick[:68].dot(points.reshape(-1, 2))
        if len(irises := face.get("irises", ())) == 2:
            flat[66:] = irises
        solid = self._from_nose.dot(self._head.fit(points.view(complex), None).front)
        look = direction(*act.look)
        pupil, ball = (look[0], look[1], look[2] + 1), (0, 0, 1)
        solid[66:] += np.multiply((pupil, pupil, ball, ball), _EYEBALL / _UNIT)
        solid[:, 0] *= -1  # its x is to the person's right
        arrays = np.concatenate((confidences, flat, solid), axis=None, dtype="<f4")
        return start + arrays.tobytes() + _FEATURES.pack(*_features(act.levels))

    def _pose(self, act: Act) -> tuple[float, ...]:
        """The quaternion, the Euler angles and the place of the nose's tip.

        OpenSeeFace fits its head to rows and columns, and lands on the fit that is behind the
        camera. Receivers expect that: the turn is ours, followed by half a turn about x = y.
        """
        x, y, z, w = (math.sqrt(0.5) * part for part in quaternion(*act.turn))
        across, down, away = rows = matrix(*act.turn)
        euler = (
            math.atan2(-away[1], -away[2]),
            math.atan2(away[0], math.hypot(away[1], away[2])),
            math.atan2(across[0], down[0]),
        )
        a, b, c = self._nose
        right, below, behind = (i * a + j * b + k * c for i, j, k in rows)
        # That fit has its depths reversed, so the nose lies further along its ray.
        distance = act.place[2] - behind
        stretch = distance / max(act.place[2] + behind, _UNIT)
        nose = stretch * (act.place[1] + below), stretch * (act.place[0] + right), distance
        inverse = w + z, w - z, y - x, x + y  # it sends the quaternion of the opposite turn
        return *inverse, *map(math.degrees, euler), *(-cm / _UNIT for cm in nose)

    def close(self) -> None:
        self._socket.close()


def _features(levels: dict[str, float]) -> list[float]:
    """Each is from -1 to 1, and 0 at rest."""
    eyes, brows, corners = list[float](), list[float](), list[float]()
    inner, pucker = levels["browInnerUp"], levels["mouthPucker"]
    for side, other in (("Left", "Right"), ("Right", "Left")):
        outer, smile = levels["browOuterUp" + side], levels["mouthSmile" + side]
        eyes.append(levels["eyeWide" + side] - levels["eyeBlink" + side])
        # Steepness, height and quirk. A raised outer end is read from a steepness below 0.
        brows += inner - outer, max(inner, outer) - levels["browDown" + side], 0.0
        corners += smile, levels["mouth" + side] - levels["mouth" + other]
    return [*eyes, *brows, *corners, levels["mouth_open"], (corners[0] + corners[2]) / 2 - pucker]
