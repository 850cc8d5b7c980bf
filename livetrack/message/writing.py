"""The message: a Result as a map of plain values. docs/message.md describes it."""

import itertools
import os
import time
from collections import deque
from typing import Any

from livetrack.message.fields import fields_of
from livetrack.result import Event, Face, Result

VERSION = 1
HEARTBEAT = 0.45  # seconds between messages while there are no frames
_EVENTS_REPEATED_FOR = 2.0  # seconds, so that a reader who skips messages misses none
_RUNS_REMEMBERED = 1024

Message = dict[str, Any]


def new_run_id() -> str:
    """Sixteen random hexadecimal digits."""
    return os.urandom(8).hex()


class Run:
    """Numbers the messages of one source, from the publisher's start to its end."""

    def __init__(self, source: str) -> None:
        self._labels = {"source": source, "run": new_run_id()}
        self._sequence = itertools.count()
        self._events: deque[Event] = deque()
        self._t = self._ticked = 0.0

    def message(
        self, result: Result, frame: int | None = None, captured: float | None = None
    ) -> Message:
        """The next of the run. `frame` is the source's number, and `captured` is Unix time."""
        stamp = {"seq": next(self._sequence), "frame": frame, "captured": captured}
        return to_message(result) | self._labels | stamp | {"events": self._recent_events(result)}

    def _recent_events(self, result: Result) -> list[Message]:
        if result.t is not None:
            self._t, self._ticked = result.t, time.perf_counter()
        now = self._t + time.perf_counter() - self._ticked if result.t is None else result.t
        self._events += result.events
        while self._events and now - self._events[0].t > _EVENTS_REPEATED_FOR:
            self._events.popleft()
        return list(map(_event_to_map, self._events))


def to_message(result: Result) -> Message:
    """A result as plain values, with only its own events."""
    return {
        "v": VERSION,
        "source": result.source,
        "run": result.run,
        "seq": result.seq,
        "frame": result.frame,
        "t": result.t,
        "captured": result.captured,
        "size": result.size and list(result.size),
        "status": result.status,
        "faces": [face_to_map(face) for face in result.faces],
        "events": list(map(_event_to_map, result.events)),
    } | ({"cause": result.cause} if result.cause else {})


def _event_to_map(event: Event) -> Message:
    return {"id": event.id, "t": event.t, "face": event.face, "name": event.name}


def face_to_map(face: Face) -> Message:
    """A face as plain values, with its numbers rounded."""
    return {each.name: each.kind.write(getattr(face, each.name)) for each in fields_of(face)}


class NewEvents:
    """A message repeats the recent events. This hands each over once."""

    def __init__(self) -> None:
        self._last_ids: dict[str, int] = {}

    def __call__(self, message: Message) -> list[Message]:
        if not (events := message["events"]):
            return events
        run = message["run"]
        last = self._last_ids.pop(run, 0)
        self._last_ids[run] = max(events[-1]["id"], last)
        if len(self._last_ids) > _RUNS_REMEMBERED:
            del self._last_ids[next(iter(self._last_ids))]
        return [event for event in events if event["id"] > last]
