"""Head pose for opentrack's input "UDP over network"."""

import struct

from livetrack.outputs.network import HostPort, datagram_socket
from livetrack.outputs.packet import Packet


class Opentrack:
    def __init__(self, to: HostPort) -> None:
        self.name, self._socket = f"opentrack at {to}", datagram_socket(to)

    def send(self, packet: Packet) -> None:
        """With no face nothing is sent, and opentrack holds the last pose."""
        for face in packet.message["faces"][:1]:
            if pose := face.get("pose"):
                # The signs of opentrack's own face tracker: y is up, and yaw is to the right.
                place = pose["x"], -pose["y"], pose["z"]
                turn = -pose["yaw"], pose["pitch"], -pose["roll"]
                self._socket.send(struct.pack("<6d", *place, *turn))

    def close(self) -> None:
        self._socket.close()
