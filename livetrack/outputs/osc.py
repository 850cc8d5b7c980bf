"""Open Sound Control: FaceOSC's messages, and ours under /livetrack."""

import math
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from livetrack.message.writing import Message, NewEvents
from livetrack.outputs.network import HostPort, datagram_socket
from livetrack.outputs.osc_encoding import BUNDLE, element
from livetrack.outputs.packet import Packet
from livetrack.outputs.rotation import xyz_radians
from livetrack.result import POSE_KEYS
from livetrack.shape import ibug
from livetrack.shape.head import Head, shipped_head
from livetrack.shape.similarity import Reference, as_complex

_EYE_CORNERS_APART = 23.61  # in FaceOSC's units
_RAW = [point for point in range(ibug.POINTS) if point not in (60, 64)]
# Each is the distance between two points. FaceOSC's left is the picture's.
_GESTURES = {
    "mouth/width": (48, 54),
    "mouth/height": (62, 66),
    "eyebrow/left": (38, 20),
    "eyebrow/right": (43, 23),
    "eye/left": (38, 41),
    "eye/right": (43, 46),
    "jaw": (33, 8),
    "nostrils": (31, 35),
}

Osc = tuple[str, Iterable[float | str]]


class OscSender:
    """Sends the first face, and everyone's events."""

    def __init__(self, to: HostPort) -> None:
        self.name, self._socket = f"OSC at {to}", datagram_socket(to)
        self._new_events, self._head = NewEvents(), Head(shipped_head())
        self._upright = Reference(as_complex(self._head.shape[:, :2]))

    def send(self, packet: Packet) -> None:
        face = next(iter(packet.message["faces"]), None)
        events = self._new_events(packet.message)
        theirs = [("/found", [int(face is not None)]), *(self._face_osc(face) if face else ())]
        ours = [*(_ours(face) if face else ())]
        ours += [("/livetrack/event", [event["name"], event["face"]]) for event in events]
        # Two bundles, since oscP5 reads no more than 1,536 bytes.
        for messages in filter(None, (theirs, ours)):
            encoded = [element(address, list(values)) for address, values in messages]
            self._socket.send(BUNDLE + b"".join(encoded))

    def _face_osc(self, face: Message) -> Iterator[Osc]:
        if not face.get("pose") or len(face["landmarks"]) != ibug.POINTS:
            return
        points = np.array(face["landmarks"], float)
        similarity = self._upright.onto(as_complex(points))
        fit = self._head.fit(similarity.undo(as_complex(points)), None)
        front = fit.front
        right, left = ibug.OUTER_EYE_CORNERS
        units = _EYE_CORNERS_APART / math.dist(front[left], front[right])
        yield "/pose/position", points[_RAW].mean(axis=0).tolist()
        yield "/pose/scale", [float(fit.scale * abs(similarity.linear) / units)]
        yield "/pose/orientation", xyz_radians(face["pose"])
        for name, (a, b) in _GESTURES.items():
            yield (
                f"/gesture/{name}",
                [units * math.dist(front[a], front[b])],
            )
        yield "/raw", points[_RAW].ravel().tolist()

    def close(self) -> None:
        self._socket.close()


def _ours(face: Message) -> Iterator[Osc]:
    yield "/livetrack/id", [face["id"]]
    if face.get("pose"):
        yield "/livetrack/pose", [float(face["pose"][key]) for key in POSE_KEYS]
    else:
        yield "/livetrack/landmarks", map(float, chain(*face["landmarks"]))
    for name, value in face.get("signals", {}).items():
        if value is not None:
            yield f"/livetrack/signal/{name}", [float(value)]
    if face.get("gaze"):
        yield "/livetrack/gaze", [float(face["gaze"][key]) for key in ("yaw", "pitch")]
    for region, values in face["slow"].items():
        yield f"/livetrack/slow/{region.replace(' ', '_')}", map(float, values)
    for region, phase in face["phase"].items():
        yield f"/livetrack/phase/{region.replace(' ', '_')}", [phase]
