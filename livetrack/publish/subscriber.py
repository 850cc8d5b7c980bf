"""Receives results from publishers. It imports neither OpenCV nor onnxruntime."""

from dataclasses import replace
from typing import Self

import msgpack
import zmq

from livetrack.errors import LivetrackError, MessageError
from livetrack.publish import DEFAULT_ENDPOINT
from livetrack.publish.message import from_message
from livetrack.result import Result

_RUNS_REMEMBERED = 1024


class Subscription:
    """An endless iterator of results. It outlives a publisher's restart, and a MessageError."""

    def __init__(self, endpoints: tuple[str, ...], latest: bool, timeout: float | None) -> None:
        self._endpoints, self._timeout = endpoints, timeout
        self._poller = zmq.Poller()
        self._ready: list[zmq.Socket] = []
        self._handed_over: dict[tuple[zmq.Socket, str], int] = {}
        # One socket each, or the newest message of one publisher would displace another's.
        for endpoint in endpoints:
            socket: zmq.Socket = zmq.Context.instance().socket(zmq.SUB)
            self._poller.register(socket, zmq.POLLIN)
            socket.linger, socket.conflate, socket.rcvhwm = 0, latest, 0
            socket.subscribe(b"")
            try:
                socket.connect(endpoint)
            except zmq.ZMQError:
                self.close()
                raise LivetrackError(
                    f"{endpoint} is not an endpoint such as {DEFAULT_ENDPOINT}"
                ) from None

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Result:
        if not self._poller.sockets:
            raise StopIteration
        if not self._ready:
            wait = None if self._timeout is None else round(1000 * self._timeout)
            self._ready = [socket for socket, _ in self._poller.poll(wait)]
        if not self._ready:
            raise TimeoutError(f"no message from {', '.join(self._endpoints)} in {self._timeout} s")
        socket = self._ready.pop()
        try:
            message = msgpack.unpackb(socket.recv())
        except ValueError:
            raise MessageError("not a livetrack message (it is not msgpack)") from None
        return self._with_new_events(socket, from_message(message))

    def _with_new_events(self, socket: zmq.Socket, result: Result) -> Result:
        """A message repeats the recent events, and each is to be handed over once."""
        if not result.events:
            return result
        # Through a proxy, one socket carries several runs.
        key = (socket, str(result.run))
        last, self._handed_over[key] = self._handed_over.pop(key, 0), result.events[-1].id
        if len(self._handed_over) > _RUNS_REMEMBERED:
            del self._handed_over[next(iter(self._handed_over))]
        return replace(result, events=tuple(event for event in result.events if event.id > last))

    def close(self) -> None:
        for socket, _ in self._poller.sockets[:]:
            self._poller.unregister(socket)
            socket.close()

    __del__ = close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def subscribe(*endpoints: str, latest: bool = True, timeout: float | None = None) -> Subscription:
    """Iterate over the results that `livetrack run` publishes, on any number of endpoints.

    A slow reader gets the newest result; with `latest=False` it gets them all. If no message comes
    for `timeout` seconds, TimeoutError is raised: a running publisher sends two a second at least.
    """
    return Subscription(endpoints or (DEFAULT_ENDPOINT,), latest, timeout)
