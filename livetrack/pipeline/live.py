"""One source, tracked live."""

import time
from collections.abc import Callable, Generator, Iterable
from pathlib import Path
from typing import Any

from livetrack.capture.source import Source
from livetrack.capture.thread import Capture
from livetrack.message.writing import HEARTBEAT, Run
from livetrack.outputs.packet import Packet
from livetrack.pipeline.remote import Command, Remote
from livetrack.pipeline.settings import Settings
from livetrack.result import Result

Commands = Callable[[], Iterable[Command]]


def track_live(
    source: Source, name: str, settings: Settings, commands: Commands, stopped: Callable[[], bool]
) -> Generator[Packet, Any, None]:
    """Track the newest frames. However it ends, the last packet says `ended`."""
    run, tracker = Run(name), settings.tracker()
    remote = Remote(tracker, settings.gestures or Path("gestures.npz"))
    with Capture(source, settings.wait) as capture:
        yield Packet(run.message(Result(status="connecting")))
        try:
            for frame in capture.newest_frames(HEARTBEAT):
                if stopped():
                    break
                for command in commands():
                    remote.obey(command)
                if frame is None:
                    waiting = Result(status=capture.status, cause=capture.cause)
                    yield Packet(run.message(waiting), dropped=capture.dropped)
                    continue
                started = time.perf_counter()
                result = tracker.update(frame.image, frame.t)
                cost = time.perf_counter() - started
                message = run.message(result, frame.number, frame.captured)
                insight = remote.observe(frame.image, result)
                yield Packet(message, frame.image, cost, capture.dropped, insight)
        except Exception:
            yield Packet(run.message(Result(status="ended")))
            raise
        yield Packet(run.message(Result(status="ended")))
