"""Lab Streaming Layer: for each source, a stream of faces and a stream of markers."""

import math
import socket
import time
from contextlib import ExitStack, closing
from itertools import chain
from typing import Any

from livetrack.errors import OutputError
from livetrack.message.writing import Message, NewEvents
from livetrack.outputs.lsl_loopback import Loopback
from livetrack.outputs.packet import Packet

try:
    import pylsl
except ImportError:
    raise OutputError("--lsl needs pylsl: pip install pylsl") from None
except RuntimeError as error:
    raise OutputError(f"--lsl cannot load liblsl: {error}") from None

_POSE = dict.fromkeys(("yaw", "pitch", "roll"), "degrees") | dict.fromkeys("xyz", "centimeters")
_GAZE = dict.fromkeys(("yaw", "pitch"), "degrees")
_LINGER = 0.2  # seconds for the last samples to leave


class Channels:
    """Those of faces that are like `example`. What a face lacks is NaN."""

    def __init__(self, example: Message) -> None:
        self.units = {"frame": "count", "id": "count", "confidence": "normalized"}
        self._named: list[tuple[str, list[str]]] = []
        for key, prefix, units in (
            ("pose", "pose_", _POSE),
            ("gaze", "gaze_", _GAZE),
            ("signals", "", dict.fromkeys(example.get("signals", ()), "normalized")),
            ("blendshapes", "", dict.fromkeys(example.get("blendshapes", ()), "normalized")),
        ):
            if key in example:
                self._named.append((key, list(units)))
                self.units |= {prefix + name: unit for name, unit in units.items()}
        self._regions = list(example.get("slow", ()))
        for region in self._regions:
            slots = range(len(example["slow"][region]))
            self.units |= {f"slow_{region}_{slot}": "percent" for slot in slots}
        for key, prefix in (("irises", "iris_"), ("landmarks", "")):
            for point in range(len(example.get(key, ()))):
                self.units |= {f"{prefix}{axis}_{point}": "pixels" for axis in "xy"}
        self.units |= {f"visible_{point}": "normalized" for point in range(len(example["visible"]))}

    def sample(self, frame: int, face: Message | None) -> list[float]:
        if face:
            values = [frame, face["id"], face["confidence"]]
            for key, names in self._named:
                values += map((face.get(key) or {}).get, names)
            values = [math.nan if value is None else value for value in values]
            for region in self._regions:
                values += face["slow"].get(region, ())
            values += chain(*face.get("irises", ()), *face["landmarks"], face["visible"])
            if len(values) == len(self.units):  # a spliced recording may hold another model's
                return values
        return [frame, 0, *[math.nan] * (len(self.units) - 2)]


class Lsl:
    """Unless it is `insecure`, only this machine can find and read the streams."""

    name = "LSL"

    def __init__(self, example: Message, insecure: bool) -> None:
        self._stack = ExitStack()
        self._loopback = None if insecure else self._stack.enter_context(closing(Loopback(pylsl)))
        self._channels, self._new_events = Channels(example), NewEvents()
        self._outlets: dict[str | None, tuple[Any, Any]] = {}

    def send(self, packet: Packet) -> None:
        message = packet.message
        faces, markers = self._outlets.get(message["source"]) or self._open(message["source"])
        events = self._new_events(message)
        if None in (message["frame"], message["t"], message["captured"]):
            return
        captured = pylsl.local_clock() - (time.time() - message["captured"])
        if faces.have_consumers():
            for face in message["faces"] or [None]:
                faces.push_sample(self._channels.sample(message["frame"], face), captured)
        for event in events:
            whose = f"#{event['face']}" if len(message["faces"]) > 1 else ""
            markers.push_sample([event["name"] + whose], captured + event["t"] - message["t"])

    def _open(self, source: str | None) -> tuple[Any, Any]:
        # A reader finds a stream again by a query that has its name between apostrophes.
        name = f"livetrack {source}".replace("'", "_")
        self._outlets[source] = (
            self._outlet(name, "MoCap", "float32", self._channels.units),
            self._outlet(f"{name} events", "Markers", "string", {"event": "none"}),
        )
        return self._outlets[source]

    def _outlet(self, name: str, kind: str, values: str, units: dict[str, str]) -> Any:
        # With the same id after a restart, a recorder carries on by itself.
        source_id = f"{name} on {socket.gethostname()}"
        info = pylsl.StreamInfo(name, kind, len(units), pylsl.IRREGULAR_RATE, values, source_id)
        info.set_channel_labels(list(units))
        info.set_channel_units(list(units.values()))
        try:
            outlet = pylsl.StreamOutlet(info, max_buffered=100)  # hundreds of samples
        except RuntimeError:
            raise OutputError(f"liblsl cannot open a port for {name}") from None
        if self._loopback:
            self._loopback.confine(outlet)
        return outlet

    def close(self) -> None:
        if any(outlet.have_consumers() for outlet in chain(*self._outlets.values())):
            time.sleep(_LINGER)
        self._outlets.clear()
        self._stack.close()
