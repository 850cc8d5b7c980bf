"""Sends messages over ZeroMQ."""

import errno
import os
import socket
import sys
from contextlib import ExitStack
from pathlib import Path

import msgpack
import zmq

from livetrack.errors import OutputError
from livetrack.message.keys import secure_server, start_admitting
from livetrack.outputs.network import is_loopback
from livetrack.outputs.packet import Packet

_LINGER_MS = 200  # long enough for `ended` to leave
_PATIENT_LINGER_MS = 5000
# On Windows, ZeroMQ's EADDRINUSE is not Python's, and a port that the system reserves gives EACCES.
_UNAVAILABLE = zmq.EADDRINUSE, errno.EACCES


class Publisher:
    """Beyond loopback it needs `keys`, a folder from `livetrack keys`, or else `insecure`.

    A subscriber that stalls has messages dropped, unless the publisher is `lossless`.
    """

    def __init__(
        self,
        endpoint: str,
        keys: Path | None = None,
        insecure: bool = False,
        lossless: bool = False,
    ) -> None:
        with ExitStack() as stack:
            context = zmq.Context()
            stack.callback(context.term)  # `destroy` would close another thread's socket
            if keys:
                start_admitting(context, keys)
            self._socket = stack.enter_context(context.socket(zmq.PUB))
            self._socket.linger = _PATIENT_LINGER_MS if lossless else _LINGER_MS
            self._socket.sndhwm = 0 if lossless else 1000
            self._socket.maxmsgsize = 1000  # a subscriber has only its subscription to send
            if keys:
                secure_server(self._socket, keys)
            self.name = self._bind(endpoint)
            """The endpoint, with the port filled in if it was given as *."""
            transport, _, place = self.name.partition("://")
            local = transport in ("ipc", "inproc") or is_loopback(place.rpartition(":")[0])
            if not (local or keys or insecure):
                raise OutputError(
                    f"anyone who can reach {endpoint} could read the faces: add --keys FOLDER, "
                    "from `livetrack keys`, or --insecure"
                )
            self.close = stack.pop_all().close
        self._packer = msgpack.Packer()

    def _bind(self, endpoint: str) -> str:
        try:
            _refuse_to_steal(endpoint)
            self._socket.ipv6 = "[" in endpoint
            self._socket.bind(endpoint.replace("//localhost:", "//127.0.0.1:"))
        except zmq.ZMQError as error:
            advice = (
                "choose another with --bind"
                if error.errno in _UNAVAILABLE
                else "an endpoint looks like tcp://127.0.0.1:5556"
            )
            raise OutputError(
                f"cannot publish on {endpoint}: {zmq.strerror(error.errno or 0)}; {advice}"
            ) from None
        return self._socket.getsockopt_string(zmq.LAST_ENDPOINT)

    def send(self, packet: Packet) -> None:
        self._socket.send(self._packer.pack(packet.message))


def _refuse_to_steal(endpoint: str) -> None:
    """ZeroMQ deletes whatever is at an ipc:// path, be it another publisher or a file."""
    transport, _, path = endpoint.partition("://")
    if transport != "ipc":
        return
    if sys.platform == "win32":  # Python has no AF_UNIX there, to tell whether anyone answers
        taken = os.path.lexists(path)
    else:
        with socket.socket(socket.AF_UNIX) as probe:
            # A path that is too long, as macOS's temporary ones can be, is left for ZeroMQ to name.
            taken = os.path.isfile(path) or (
                len(os.fsencode(path)) <= zmq.IPC_PATH_MAX_LEN and probe.connect_ex(path) == 0
            )
    if taken:
        raise zmq.ZMQError(zmq.EADDRINUSE)
