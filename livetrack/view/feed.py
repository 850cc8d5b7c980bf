"""The message as JSON over a WebSocket, for the user's own pages."""

import logging
from collections.abc import Iterable

import orjson
from websockets import Request, Response
from websockets.asyncio.server import ServerConnection

from livetrack.outputs.network import HostPort
from livetrack.view.server import Inbox, Server, header, refusal

_ORIGINS_NAMED = 20

log = logging.getLogger("livetrack")


class Feed(Server):
    def __init__(self, at: HostPort, origins: Iterable[str], insecure: bool) -> None:
        # Only a browser sends an origin.
        self._allowed = {"", *(origin.rstrip("/").lower() for origin in origins)}
        self._refused: set[str] = set()
        super().__init__(at, insecure, "--websocket")
        self.name = f"ws://{self.address}"

    def _respond(self, connection: ServerConnection, request: Request) -> Response | None:
        origin = header(request, "Origin").lower()
        if origin in self._allowed:
            return None
        if origin not in self._refused and len(self._refused) < _ORIGINS_NAMED:
            self._refused.add(origin)
            log.warning("refused a page from %r; if it is yours, add --allow-origin", origin[:100])
        return refusal(connection, "this origin is not allowed")

    async def _talk(self, connection: ServerConnection, inbox: Inbox) -> None:
        while True:
            await connection.send(orjson.dumps((await inbox.take()).message), text=True)
