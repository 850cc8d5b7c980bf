"""One source, tracked live."""

import os
import time
from collections.abc import Callable, Generator, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from livetrack.archive import check_writable
from livetrack.capture.source import Source
from livetrack.capture.thread import Capture
from livetrack.errors import LivetrackError
from livetrack.message.writing import HEARTBEAT, Run
from livetrack.outputs.packet import Packet
from livetrack.pipeline.settings import Settings
from livetrack.result import Result

if TYPE_CHECKING:
    from livetrack.pipeline.remote import Command, Remote
    from livetrack.tracking.tracker import Tracker

Commands = Callable[[], Iterable["Command"]]


def track_live(
    source: Source, name: str, settings: Settings, commands: Commands, stopped: Callable[[], bool]
) -> Generator[Packet, Any, None]:
    """Track the newest frames. However it ends, the last packet says `ended`."""
    run = Run(name)
    tracker, remote = (
        _with_remote(settings, name) if settings.viewed else (settings.tracker(), None)
    )

    def without_frame(result: Result, dropped: int = 0) -> Packet:
        insight = remote.observe(None, result)[1] if remote else None
        return Packet(run.message(result), dropped=dropped, insight=insight)

    with Capture(source, settings.wait) as capture:
        yield without_frame(Result(status="connecting"))
        try:
            for frame in capture.newest_frames(HEARTBEAT):
                if stopped():
                    break
                for command in commands():
                    if remote:
                        remote.obey(command)
                if frame is None:
                    waiting = Result(status=capture.status, cause=capture.cause)
                    yield without_frame(waiting, capture.dropped)
                    continue
                started = time.perf_counter()
                result = tracker.update(frame.image, frame.t)
                cost = time.perf_counter() - started
                result, insight = remote.observe(frame.image, result) if remote else (result, None)
                message = run.message(result, frame.number, frame.captured)
                yield Packet(message, frame.image, cost, capture.dropped, insight)
        except Exception as error:
            # Only our own errors are sure to hold no password.
            cause = str(error) if isinstance(error, LivetrackError) else type(error).__name__
            yield Packet(run.message(Result(status="ended")), failure=cause)
            raise
        yield without_frame(Result(status="ended"))


def _with_remote(settings: Settings, name: str) -> tuple["Tracker", "Remote"]:
    """The viewer can teach, so its gesture file may be yet to be made."""
    from livetrack.pipeline.remote import Remote

    path = settings.gestures
    if path and not os.path.exists(path):
        check_writable(path)
        settings = settings._replace(gestures=None)
    tracker = settings.tracker()
    return tracker, Remote(tracker, name, path or Path("gestures.npz"))
