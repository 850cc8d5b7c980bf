"""The viewer's server: the frames that its tabs show, and what they ask for."""

import asyncio
import itertools
import struct
import time
from collections import deque
from collections.abc import Iterator
from http import HTTPStatus
from typing import Any

import orjson
from websockets import Request, Response
from websockets.asyncio.server import ServerConnection, broadcast

from livetrack.outputs.network import HostPort
from livetrack.outputs.packet import Packet
from livetrack.view.page import response_to
from livetrack.view.picture import as_jpeg
from livetrack.view.server import Inbox, Server, header, refusal

_IN_FLIGHT = 2  # frames that a tab has been sent and has not yet drawn
_BUTTONS = ("reset", "teach", "calibrate", "skip", "cancel", "delete")


class Viewer(Server):
    def __init__(self, at: HostPort, insecure: bool) -> None:
        self._commands: deque[dict[str, Any]] = deque(maxlen=64)
        self._tab_numbers = itertools.count(1)
        self._tabs: set[ServerConnection] = set()
        self._watching: dict[int, tuple[str, int] | None] = {}  # each visible tab's chosen face
        self._ended: dict[str, Packet] = {}
        super().__init__(at, insecure, "--view-at")
        self.name = f"http://{self.address}"

    def commands(self) -> Iterator[dict[str, Any]]:
        """What the tabs have asked for since the last call."""
        while self._commands:
            yield self._commands.popleft()

    def send(self, packet: Packet) -> None:
        if packet.message["status"] == "ended":
            self._loop.call_soon_threadsafe(self._end, packet)
        else:
            super().send(packet)

    def _end(self, packet: Packet) -> None:
        """Even a hidden, slow or later tab is told, or it would take the end for a crash."""
        self._ended[packet.message["source"]] = packet
        for inbox in self._inboxes:
            inbox.discard(packet.message["source"])
        broadcast(self._tabs, _frame(packet))

    def _respond(self, connection: ServerConnection, request: Request) -> Response | None:
        path = request.path.partition("?")[0]
        if path == "/frames":
            ours = header(request, "Origin").partition("://")[2] == header(request, "Host")
            return None if ours else refusal(connection, "only the viewer's own page may connect")
        page = response_to(path)
        return page or connection.respond(HTTPStatus.NOT_FOUND, "there is no such page\n")

    async def _talk(self, connection: ServerConnection, inbox: Inbox) -> None:
        tab, room = next(self._tab_numbers), asyncio.Semaphore(_IN_FLIGHT)
        self._tabs.add(connection)
        for packet in self._ended.values():
            inbox.put(packet)
        self._watch(tab, None)
        try:
            await asyncio.gather(
                self._listen(connection, tab, room), _show(connection, inbox, room)
            )
        finally:
            self._tabs.discard(connection)
            self._leave(tab)

    async def _listen(
        self, connection: ServerConnection, tab: int, room: asyncio.Semaphore
    ) -> None:
        async for text in connection:
            try:
                command = orjson.loads(text)
            except orjson.JSONDecodeError:
                continue
            match command:
                case {"do": "next"}:
                    room.release()
                case {"do": "hide"}:
                    self._leave(tab)
                case {"do": "look", "source": str(source), "face": int(face)}:
                    self._watch(tab, (source, face))
                case {"do": "look"}:
                    self._watch(tab, None)
                case {"do": str(button), "source": str()} if button in _BUTTONS:
                    self._commands.append(command | {"tab": tab})

    def _watch(self, tab: int, chosen: tuple[str, int] | None) -> None:
        self._watching[tab] = chosen
        self._tell_audience()

    def _leave(self, tab: int) -> None:
        self._watching.pop(tab, None)
        self._commands.append({"do": "left", "tab": tab})
        self._tell_audience()

    def _tell_audience(self) -> None:
        chosen = list(filter(None, self._watching.values()))
        self._commands.append({"do": "watch", "on": bool(self._watching), "chosen": chosen})


async def _show(connection: ServerConnection, inbox: Inbox, room: asyncio.Semaphore) -> None:
    while await room.acquire():
        await connection.send(_frame(await inbox.take()))


def _frame(packet: Packet) -> bytes:
    """The length of the JSON, the JSON, then the JPEG: landmarks never part from their frame."""
    message = packet.message
    jpeg = b"" if packet.image is None else as_jpeg(packet.image)
    delay = message["captured"] and time.time() - message["captured"]
    figures = {"cost": packet.cost, "dropped": packet.dropped, "delay": delay}
    text = orjson.dumps(message | figures | {"failure": packet.failure} | (packet.insight or {}))
    return struct.pack("<I", len(text)) + text + jpeg
