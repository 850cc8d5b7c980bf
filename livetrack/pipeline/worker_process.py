"""What runs inside the process of one source. It talks to workers.py through a pipe."""

import logging
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from livetrack.errors import LivetrackError
from livetrack.pipeline.settings import Settings

if TYPE_CHECKING:
    from livetrack.pipeline.remote import Command

log = logging.getLogger("livetrack")


def work(pipe: Any, source: str, name: str, settings: Settings) -> None:
    if sys.platform == "win32":  # where an ignored signal is not inherited
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGBREAK, signal.SIG_IGN)
    commands: deque[Command] = deque()
    threading.Thread(target=_listen, args=(pipe, commands), daemon=True).start()
    from livetrack.pipeline.live import track_live
    from livetrack.view.picture import for_screen

    notes: deque[tuple[int, str]] = deque()

    class Forward(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            notes.append((record.levelno, record.getMessage()))  # any thread; only one may send

    log.addHandler(Forward())
    log.setLevel(logging.INFO)
    with suppress(ConnectionError):  # the parent has gone
        try:
            found = settings.source(source)
            for packet in track_live(found, name, settings, lambda: _drained(commands), bool):
                for note in _drained(notes):
                    pipe.send(note)
                # The parent is told `ended` below, so that a crash is followed by a restart.
                if packet.message["status"] == "ended":
                    ended = packet
                    continue
                image = None if packet.insight is None else packet.image
                pipe.send(packet._replace(image=None if image is None else for_screen(image)))
            pipe.send(ended)
        except LivetrackError as error:
            pipe.send(error)


def _listen(pipe: Any, commands: "deque[Command]") -> None:
    """On a thread of its own, so that a worker that is stuck still ends with its parent."""
    with suppress(EOFError, OSError):
        while True:
            commands.append(pipe.recv())
    os._exit(1)


def _drained(queue: deque) -> Iterator[Any]:
    while queue:
        yield queue.popleft()
