"""The viewer: its page, the frames that it shows, and its buttons."""

import asyncio
import base64
import hashlib
import struct
import time
from collections import deque
from collections.abc import Iterator
from http import HTTPStatus
from pathlib import Path
from typing import Any

import orjson
from websockets import Request, Response
from websockets.asyncio.server import ServerConnection

from livetrack.outputs.network import HostPort
from livetrack.outputs.packet import Packet
from livetrack.view.picture import as_jpeg
from livetrack.view.server import Inbox, Server, header, refusal

_STATIC = Path(__file__).with_name("static")
_SCRIPTS = ("stage.js", "panels.js", "main.js")
_IN_FLIGHT = 2  # frames that a tab has been sent and has not yet drawn


class Viewer(Server):
    def __init__(self, at: HostPort, insecure: bool) -> None:
        self._page, self._policy = _page()
        self._commands: deque[dict[str, Any]] = deque(maxlen=64)
        super().__init__(at, insecure, "--view-at")
        self.name = f"http://{self.address}"

    def commands(self) -> Iterator[dict[str, Any]]:
        """What the tabs have asked for since the last call."""
        while self._commands:
            yield self._commands.popleft()

    def _audience_changed(self) -> None:
        self._commands.append({"do": "watch", "on": bool(self._inboxes)})

    def _respond(self, connection: ServerConnection, request: Request) -> Response | None:
        path = request.path.partition("?")[0]
        if path == "/frames":
            ours = header(request, "Origin").partition("://")[2] == header(request, "Host")
            return None if ours else refusal(connection, "only the viewer's own page may connect")
        if path != "/":
            return connection.respond(HTTPStatus.NOT_FOUND, "there is no such page\n")
        response = connection.respond(HTTPStatus.OK, self._page)
        del response.headers["Content-Type"]
        response.headers.update(
            {
                "Content-Type": "text/html; charset=utf-8",
                "Content-Security-Policy": self._policy,
                "Cache-Control": "no-store",
                "Referrer-Policy": "no-referrer",
            }
        )
        return response

    async def _talk(self, connection: ServerConnection, inbox: Inbox) -> None:
        room = asyncio.Semaphore(_IN_FLIGHT)
        await asyncio.gather(self._listen(connection, room), self._show(connection, inbox, room))

    async def _listen(self, connection: ServerConnection, room: asyncio.Semaphore) -> None:
        async for text in connection:
            try:
                command = orjson.loads(text)
            except orjson.JSONDecodeError:
                continue
            match command:
                case {"do": "next"}:
                    room.release()
                case {"do": "reset" | "teach"}:
                    self._commands.append(command)

    async def _show(
        self, connection: ServerConnection, inbox: Inbox, room: asyncio.Semaphore
    ) -> None:
        while await room.acquire():
            await connection.send(_frame(await inbox.take()))


def _frame(packet: Packet) -> bytes:
    """The length of the JSON, the JSON, then the JPEG: landmarks never part from their frame."""
    message = packet.message
    jpeg = b"" if packet.image is None else as_jpeg(packet.image)
    delay = message["captured"] and time.time() - message["captured"]
    figures = {"cost": packet.cost, "dropped": packet.dropped, "delay": delay}
    text = orjson.dumps(message | figures | (packet.insight or {}))
    return struct.pack("<I", len(text)) + text + jpeg


def _page() -> tuple[str, str]:
    """One file, so that one token opens it; and the policy that lets nothing else run."""
    style = (_STATIC / "style.css").read_text("utf-8")
    script = "".join((_STATIC / name).read_text("utf-8") for name in _SCRIPTS)
    page = (_STATIC / "index.html").read_text("utf-8")
    page = page.replace("/* style */", style).replace("/* script */", script)
    style_hash, script_hash = (
        base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
        for text in (style, script)
    )
    return page, (
        f"default-src 'none'; style-src 'sha256-{style_hash}'; script-src 'sha256-{script_hash}'; "
        "connect-src 'self'; img-src data:; frame-ancestors 'none'"
    )
