"""A recording, played as if it were live."""

import time
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any

from livetrack.capture.pace import LONGEST_PAUSE
from livetrack.message.writing import HEARTBEAT, Message, new_run_id, to_message
from livetrack.outputs.packet import Packet
from livetrack.outputs.recording import read_recording
from livetrack.result import Result


class _Replayed:
    """One recorded run. It gets a new id, or subscribers would skip the events they have seen."""

    def __init__(self, source: str | None) -> None:
        self.source, self._id, self._seq = source, new_run_id(), -1
        self.origin: float | None = None
        self.due, self.ended = 0.0, False

    def stamped(self, message: Message) -> Packet:
        self._seq, self.ended = self._seq + 1, message["status"] == "ended"
        captured = None if message["t"] is None else time.time()
        return Packet(message | {"run": self._id, "seq": self._seq, "captured": captured})

    def status(self, status: Any) -> Packet:
        return self.stamped(to_message(Result(status=status, source=self.source)))


def replay(path: Path, speed: float, stopped: Callable[[], bool]) -> Generator[Packet, Any, None]:
    """However the recording ends, each of its sources says `ended`."""
    runs: dict[str | None, _Replayed] = {}
    started, clock = time.perf_counter(), 0.0
    try:
        for message in read_recording(path):
            run = runs.get(message["run"]) or runs.setdefault(
                message["run"], _Replayed(message["source"])
            )
            if (t := message["t"]) is not None:
                if run.origin is None or run.origin + t - clock > LONGEST_PAUSE:
                    run.origin = clock - t
                run.due = run.origin + t
            elif message["status"] != "ended":
                run.due = max(run.due + HEARTBEAT, clock - HEARTBEAT)
            clock = max(clock, run.due)
            while (left := started + clock / speed - time.perf_counter()) > 0 and not stopped():
                time.sleep(min(left, HEARTBEAT))
                if left > HEARTBEAT:
                    yield run.status("live")
            if stopped():
                break
            yield run.stamped(message)
    except Exception:
        yield from (run.status("ended") for run in runs.values() if not run.ended)
        raise
    yield from (run.status("ended") for run in runs.values() if not run.ended)
