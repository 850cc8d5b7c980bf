"""Receives results from publishers. It imports neither OpenCV nor onnxruntime."""

import os
import threading
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

import zmq

from livetrack.client.mailbox import Mailbox
from livetrack.errors import LivetrackError, without_passwords
from livetrack.message import DEFAULT_ENDPOINT
from livetrack.message.keys import secure_client
from livetrack.message.reading import from_message
from livetrack.result import Result

_POLL_MS = 100  # how soon the sockets are freed after `close`
_BATCH = 200
_KEEP_ALIVE = 2  # seconds: a publisher whose machine loses power closes no connection


class Subscription:
    """An endless iterator of results. It outlives a publisher's restart, and a MessageError.

    A thread takes each message as it comes. ZeroMQ's own queues would hand a slow reader old ones,
    and its CONFLATE would lose events, and all but one camera of an endpoint.
    """

    def __init__(
        self, endpoints: tuple[str, ...], latest: bool, timeout: float | None, key: Path | None
    ) -> None:
        self._endpoints, self._timeout, self._mailbox = endpoints, timeout, Mailbox(latest)
        with ExitStack() as stack:
            sockets = [stack.enter_context(_connected(endpoint, key)) for endpoint in endpoints]
            arguments = (sockets, self._mailbox, stack.pop_all())
        threading.Thread(None, _receive, "livetrack subscriber", arguments, daemon=True).start()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Result:
        if message := self._mailbox.take(self._timeout):
            return from_message(message)
        raise StopIteration if self._mailbox.closed else self._silence()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Result:
        import asyncio  # slow to import, and already there for anyone who calls this

        loop, changed = asyncio.get_running_loop(), asyncio.Event()

        def wake() -> None:
            with suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(changed.set)

        self._mailbox.on_change = wake
        try:
            async with asyncio.timeout(self._timeout):
                await asyncio.sleep(0)  # a full mailbox must not starve the other tasks
                while not (message := self._mailbox.take(0)):
                    if self._mailbox.closed:
                        raise StopAsyncIteration
                    await changed.wait()
                    changed.clear()
        except TimeoutError:
            raise self._silence() from None
        finally:
            self._mailbox.on_change = None
        return from_message(message)

    def _silence(self) -> TimeoutError:
        return TimeoutError(f"no message from {', '.join(self._endpoints)} in {self._timeout} s")

    def close(self) -> None:
        """End the iteration, and free the sockets and the thread."""
        self._mailbox.close()

    def __del__(self) -> None:
        self._mailbox.closed = True  # without the lock, which this thread may hold

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()


def _connected(endpoint: str, key: Path | None) -> zmq.Socket:
    with ExitStack() as stack:
        socket: zmq.Socket = stack.enter_context(zmq.Context.instance().socket(zmq.SUB))
        socket.linger, socket.ipv6 = 0, "[" in endpoint
        socket.tcp_keepalive, socket.tcp_keepalive_cnt = 1, 3
        socket.tcp_keepalive_idle = socket.tcp_keepalive_intvl = _KEEP_ALIVE
        socket.subscribe(b"")
        if key:
            secure_client(socket, key)
        try:
            socket.connect(endpoint)
        except zmq.ZMQError:
            shown = without_passwords(endpoint)
            raise LivetrackError(f"{shown} is not an endpoint such as {DEFAULT_ENDPOINT}") from None
        stack.pop_all()
    return socket


def _receive(sockets: list[zmq.Socket], mailbox: Mailbox, closing: ExitStack) -> None:
    poller = zmq.Poller()
    for socket in sockets:
        poller.register(socket, zmq.POLLIN)
    with closing:
        while not mailbox.closed:
            for socket, _ in poller.poll(_POLL_MS):
                payloads: list[bytes] = []
                with suppress(zmq.Again):
                    while len(payloads) < _BATCH:
                        payloads.append(socket.recv(zmq.NOBLOCK))
                mailbox.put(socket, payloads)


def subscribe(
    *endpoints: str,
    latest: bool = True,
    timeout: float | None = None,
    key: str | os.PathLike[str] | None = None,
) -> Subscription:
    """Iterate, with `for` or `async for`, over the results that `livetrack run` publishes.

    Parameters
    ----------
    endpoints : str
        ZeroMQ addresses. The default is tcp://127.0.0.1:5556.
    latest : bool
        Give a slow reader each source's newest result, with every event; or else all the results.
    timeout : float, optional
        Seconds of silence after which TimeoutError is raised. A publisher sends twice a second.
    key : path, optional
        A client's file from `livetrack keys`.

    Returns
    -------
    results : iterator of Result
        Endless. Free it with `with` or `close()`.
    """
    path = None if key is None else Path(key)
    return Subscription(endpoints or (DEFAULT_ENDPOINT,), latest, timeout, path)
