"""The packets of Epic's app Live Link Face, for Unreal."""

import struct
import time
from math import radians
from operator import itemgetter

from livetrack.outputs.avatars.puppet import ARKIT, Puppet
from livetrack.outputs.network import HostPort, datagram_socket
from livetrack.outputs.packet import Packet

_VERSION = 6
_DEVICE = b"6C697665-7472-4163-AB00-000000000001"  # fixed, so that a restart is the same device
_SUBJECT = b"livetrack"
_START = struct.pack(">Bi36si", _VERSION, len(_DEVICE), _DEVICE, len(_SUBJECT)) + _SUBJECT
_TIMECODE_RATE = 60
_CURVES = len(ARKIT) + 9
_FRAME = struct.Struct(f">ifiiB{_CURVES}f")


class LiveLink:
    def __init__(self, to: HostPort) -> None:
        self.name, self._socket = f"Live Link at {to}", datagram_socket(to)
        self._puppet, self._shapes = Puppet(), itemgetter(*ARKIT)

    def send(self, packet: Packet) -> None:
        if not (act := self._puppet.act(packet.message)):
            return
        captured = packet.message["captured"] or time.time()
        of_the_day = (captured + time.localtime(captured).tm_gmtoff) % 86400
        frame, subframe = divmod(of_the_day * _TIMECODE_RATE, 1)
        # The app's head has our signs. Its eyes have the opposite ones: to the right, and down.
        yaw, pitch = act.look
        eye = -radians(yaw), -radians(pitch), 0.0
        curves = *self._shapes(act.levels), *map(radians, act.turn), *eye, *eye
        timecode = int(frame), subframe, _TIMECODE_RATE, 1
        self._socket.send(_START + _FRAME.pack(*timecode, _CURVES, *curves))

    def close(self) -> None:
        self._socket.close()
