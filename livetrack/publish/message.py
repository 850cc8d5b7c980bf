"""The message: a Result as a map of plain values. docs/message.md describes it."""

import itertools
import secrets
import time
from collections import deque
from typing import Any

import numpy as np

from livetrack.errors import MessageError
from livetrack.result import Event, Face, Pose, Result

VERSION = 1
POSE_KEYS = ("yaw", "pitch", "roll", "x", "y", "z")
_EVENTS_REPEATED_FOR = 2.0  # seconds, so that a reader who skips messages misses none

Message = dict[str, Any]


class Run:
    """Numbers the messages of one source, from the publisher's start to its end."""

    def __init__(self, source: str) -> None:
        self._labels = {"source": source, "run": secrets.token_hex(8)}
        self._sequence = itertools.count()
        self._events: deque[Event] = deque()
        self._t = self._ticked = 0.0

    def message(
        self, result: Result, frame: int | None = None, captured: float | None = None
    ) -> Message:
        stamp = {"seq": next(self._sequence), "frame": frame, "captured": captured}
        return to_message(result) | self._labels | stamp | {"events": self._recent_events(result)}

    def _recent_events(self, result: Result) -> list[Message]:
        if result.t is not None:
            self._t, self._ticked = result.t, time.monotonic()
        now = self._t + time.monotonic() - self._ticked if result.t is None else result.t
        self._events += result.events
        while self._events and now - self._events[0].t > _EVENTS_REPEATED_FOR:
            self._events.popleft()
        return list(map(_event_to_map, self._events))


def to_message(result: Result) -> Message:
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
    }


def _event_to_map(event: Event) -> Message:
    return {"id": event.id, "t": event.t, "face": event.face, "name": event.name}


def face_to_map(face: Face) -> Message:
    plain = {
        "id": face.id,
        "confidence": round(face.confidence, 4),
        "landmarks": _listed(face.landmarks),
        "visible": _listed(face.visible),
        "slow": {region: _listed(values) for region, values in face.slow.items()},
        "slowness": {region: _listed(values) for region, values in face.slowness.items()},
        "phase": face.phase,
    }
    if face.pose:
        plain["pose"] = {key: round(getattr(face.pose, key), 3) for key in POSE_KEYS}
        plain["signals"] = {name: v and round(v, 3) for name, v in face.signals.items()}
    return plain


def _listed(values: np.ndarray) -> list[Any]:
    # Rounded, or JSON would spell out seventeen digits of each float32.
    return values.astype(np.float64).round(4).tolist()


def from_message(message: Any) -> Result:
    """Keys that this version does not know are ignored."""
    try:
        if message["v"] > VERSION:
            raise MessageError(
                f"the message has format version {message['v']}, and this livetrack reads up to "
                f"{VERSION}: upgrade livetrack"
            )
        plain = {
            key: message[key]
            for key in ("frame", "t", "status", "captured", "source", "run", "seq")
        }
        size = message["size"] and tuple(message["size"])
        events = tuple(
            Event(int(e["id"]), float(e["t"]), int(e["face"]), str(e["name"]))
            for e in message["events"]
        )
        return Result(
            tuple(map(_face_from_map, message["faces"])), size=size, events=events, **plain
        )
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
        raise MessageError(f"not a livetrack message ({type(error).__name__}: {error})") from None


def _face_from_map(face: Message) -> Face:
    visible = np.array(face["visible"], np.float32)
    return Face(
        int(face["id"]),
        float(face["confidence"]),
        np.array(face["landmarks"], np.float32).reshape(len(visible), 2),
        visible,
        {region: np.array(values, np.float32) for region, values in face["slow"].items()},
        {region: np.array(values, np.float32) for region, values in face["slowness"].items()},
        dict(face["phase"]),
        Pose(*[float(face["pose"][key]) for key in POSE_KEYS]) if "pose" in face else None,
        dict(face.get("signals", ())),
    )
