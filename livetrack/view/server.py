"""A WebSocket server on a thread of its own, whose clients each get the newest packets."""

import asyncio
import logging
import os
import secrets
import socket
import threading
from abc import ABC, abstractmethod
from contextlib import suppress
from http import HTTPStatus
from urllib.parse import parse_qs, urlencode, urlsplit

from websockets import ConnectionClosed, Request, Response
from websockets.asyncio.server import ServerConnection, serve

from livetrack.errors import OutputError
from livetrack.outputs.network import HostPort, is_loopback
from livetrack.outputs.packet import Packet

_MAX_CLIENTS = 64
_QUIET = logging.Logger("livetrack.view", logging.CRITICAL)  # its errors could quote the token


class Inbox:
    """One client's: the newest packet of each source."""

    def __init__(self) -> None:
        self._packets: dict[str, Packet] = {}
        self._filled = asyncio.Event()

    def put(self, packet: Packet) -> None:
        self._packets[packet.message["source"]] = packet
        self._filled.set()

    def discard(self, source: str) -> None:
        self._packets.pop(source, None)

    async def take(self) -> Packet:
        while not self._packets:
            self._filled.clear()
            await self._filled.wait()
        return self._packets.pop(next(iter(self._packets)))


class Server(ABC):
    """Beyond loopback it needs `insecure`, and then asks every request for a token."""

    def __init__(self, at: HostPort, insecure: bool, option: str) -> None:
        self._token = ""
        if not is_loopback(at.host):
            if not insecure:
                raise OutputError(f"{option} {at} would send faces unencrypted: add --insecure")
            self._token = os.environ.get("LIVETRACK_TOKEN") or secrets.token_urlsafe(18)
        try:
            family = socket.AF_INET6 if ":" in at.host else socket.AF_INET
            listener = socket.create_server(at, family=family)
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
            raise OutputError(
                f"cannot listen on {at}: {cause}; choose another with {option}"
            ) from None
        host = socket.gethostname() if at.host in ("0.0.0.0", "::") else at.host
        query = f"?{urlencode({'token': self._token})}" if self._token else ""
        self.address = f"{HostPort(host, listener.getsockname()[1])}/{query}"
        self._inboxes: set[Inbox] = set()
        self._loop, self._closing = asyncio.new_event_loop(), asyncio.Event()
        self._thread = threading.Thread(
            None,
            self._loop.run_until_complete,
            "livetrack web",
            [self._serve(listener)],
            daemon=True,
        )
        self._thread.start()

    def send(self, packet: Packet) -> None:
        if self._inboxes:
            self._loop.call_soon_threadsafe(self._deliver, packet)

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join(0.2)

    @abstractmethod
    def _respond(self, connection: ServerConnection, request: Request) -> Response | None:
        """An answer in plain HTTP, or None to open the WebSocket."""

    @abstractmethod
    async def _talk(self, connection: ServerConnection, inbox: Inbox) -> None: ...

    def _deliver(self, packet: Packet) -> None:
        for inbox in self._inboxes:
            inbox.put(packet)

    async def _serve(self, listener: socket.socket) -> None:
        async with serve(
            self._handle,
            sock=listener,
            process_request=self._guard,
            compression=None,
            max_size=4096,
            close_timeout=0.1,
            logger=_QUIET,
        ):
            await self._closing.wait()
            await asyncio.sleep(0.03)  # for `ended` to leave

    def _guard(self, connection: ServerConnection, request: Request) -> Response | None:
        if self._token:
            given = parse_qs(request.path.partition("?")[2]).get("token", [""])[0]
            if not secrets.compare_digest(given.encode(), self._token.encode()):
                return refusal(connection, "the token is wrong")
        # Any site can point its own name at 127.0.0.1, but its name stays in the Host header.
        elif not is_loopback(urlsplit("//" + header(request, "Host")).hostname or ""):
            return refusal(connection, "this host name is not this machine's")
        if len(self._inboxes) >= _MAX_CLIENTS:
            return connection.respond(HTTPStatus.SERVICE_UNAVAILABLE, "too many clients\n")
        return self._respond(connection, request)

    async def _handle(self, connection: ServerConnection) -> None:
        # The kernel would otherwise queue minutes of messages for a client that has stalled.
        transport_socket = connection.transport.get_extra_info("socket")
        transport_socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 16)
        self._inboxes.add(inbox := Inbox())
        talking = asyncio.create_task(self._talk(connection, inbox))
        try:
            await connection.wait_closed()
        finally:
            self._inboxes.discard(inbox)
            talking.cancel()
            with suppress(asyncio.CancelledError, ConnectionClosed):
                await talking


def header(request: Request, name: str) -> str:
    return ",".join(request.headers.get_all(name))


def refusal(connection: ServerConnection, cause: str) -> Response:
    return connection.respond(HTTPStatus.FORBIDDEN, f"{cause}\n")
