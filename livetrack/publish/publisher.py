"""Sends messages over ZeroMQ."""

import errno
import os
import socket
from typing import Self

import msgpack
import zmq

from livetrack.errors import OutputError
from livetrack.publish.message import Message

_LINGER_MS = 400  # long enough for `ended` to leave


class Publisher:
    def __init__(self, endpoint: str) -> None:
        self._context = zmq.Context()
        self._socket = self._context.socket(zmq.PUB)
        self._socket.linger = _LINGER_MS
        self._packer = msgpack.Packer()
        try:
            _refuse_to_steal(endpoint)
            self._socket.bind(endpoint)
        except zmq.ZMQError as error:
            self._context.destroy()
            advice = (
                "choose another with --bind"
                if error.errno == errno.EADDRINUSE
                else "an endpoint looks like tcp://127.0.0.1:5556"
            )
            raise OutputError(
                f"cannot publish on {endpoint}: {zmq.strerror(error.errno or 0)}; {advice}"
            ) from None
        self.endpoint = self._socket.getsockopt_string(zmq.LAST_ENDPOINT)
        """With the port filled in, if it was given as *."""

    def send(self, message: Message) -> None:
        self._socket.send(self._packer.pack(message))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._context.destroy()


def _refuse_to_steal(endpoint: str) -> None:
    """ZeroMQ deletes whatever is at an ipc:// path, be it another publisher or a file."""
    transport, _, path = endpoint.partition("://")
    if transport == "ipc" and hasattr(socket, "AF_UNIX"):
        with socket.socket(socket.AF_UNIX) as probe:
            if os.path.isfile(path) or probe.connect_ex(path) == 0:
                raise zmq.ZMQError(errno.EADDRINUSE)
