"""Holds what a subscription has received until its reader comes for it."""

import threading
import time
from collections import deque
from collections.abc import Callable, Hashable
from typing import NamedTuple

from livetrack.errors import MessageError
from livetrack.message.reading import unpack
from livetrack.message.writing import Message, NewEvents

_MAX_RUNS, _MAX_EVENTS = 1024, 100_000
_SUPERSEDED = 1.0  # seconds by which another run of the same source is newer


class Everything:
    """Messages wait packed, which takes a fifth of the memory."""

    def __init__(self) -> None:
        self._payloads: deque[bytes] = deque()
        self._new_events = NewEvents()

    def __bool__(self) -> bool:
        return bool(self._payloads)

    def put(self, _endpoint: Hashable, payload: bytes) -> None:
        self._payloads.append(payload)

    def take(self) -> Message:
        message = unpack(self._payloads.popleft())
        message["events"] = self._new_events(message)
        return message


class _Waiting(NamedTuple):
    origin: Hashable
    arrived: float
    message: Message


class Newest:
    """Each run's newest message, with all the events since its last. Runs take turns."""

    def __init__(self) -> None:
        self._waiting: dict[Hashable, _Waiting] = {}
        self._error: MessageError | None = None
        self._new_events = NewEvents()

    def __bool__(self) -> bool:
        return bool(self._waiting or self._error)

    def put(self, endpoint: Hashable, payload: bytes) -> None:
        try:
            message = unpack(payload)
        except MessageError as error:
            self._error = error
            return
        events, key = self._new_events(message), (endpoint, message["run"])
        if key in self._waiting:
            unread = self._waiting[key].message["events"]
            unread += events
            events = unread
            del events[:-_MAX_EVENTS]
        elif len(self._waiting) >= _MAX_RUNS:
            del self._waiting[next(iter(self._waiting))]
        message["events"] = events
        self._waiting[key] = _Waiting((endpoint, message["source"]), time.perf_counter(), message)

    def take(self) -> Message:
        error, self._error = self._error, None
        if error:
            raise error
        while True:
            origin, arrived, message = self._waiting.pop(next(iter(self._waiting)))
            rivals = (other for other in self._waiting.values() if other.origin == origin)
            if not any(other.arrived > arrived + _SUPERSEDED for other in rivals):
                return message
            if message["events"]:  # the publisher has restarted since: its faces are long gone
                return message | {"faces": []}


class Mailbox:
    """Passes messages from the receiving thread to the reader."""

    def __init__(self, latest: bool) -> None:
        self._held = Newest() if latest else Everything()
        self._changed = threading.Condition(threading.Lock())
        self.closed = False
        self.on_change: Callable[[], object] | None = None

    def put(self, endpoint: Hashable, payloads: list[bytes]) -> None:
        with self._changed:
            for payload in payloads:
                self._held.put(endpoint, payload)
            self._announce()

    def close(self) -> None:
        with self._changed:
            self.closed = True
            self._announce()

    def _announce(self) -> None:
        self._changed.notify_all()
        if on_change := self.on_change:
            on_change()

    def take(self, timeout: float | None) -> Message | None:
        """None after `timeout` seconds, or once it is closed."""
        with self._changed:
            if not self._held:
                self._changed.wait_for(lambda: self._held or self.closed, timeout)
            return self._held.take() if self._held and not self.closed else None
