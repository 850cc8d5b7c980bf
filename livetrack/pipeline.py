"""Source, tracker and outputs, joined up."""

import time
from collections.abc import Callable, Generator, Iterator
from typing import NamedTuple

from livetrack.capture.source import Source
from livetrack.capture.thread import Capture
from livetrack.publish.files import Write
from livetrack.publish.message import Run
from livetrack.publish.publisher import Publisher
from livetrack.result import Result
from livetrack.tracking.tracker import Tracker

_HEARTBEAT = 0.45  # seconds


class Progress(NamedTuple):
    result: Result
    cost: float  # seconds that the tracker took
    dropped: int


def run_live(
    source: Source, tracker: Tracker, publisher: Publisher, stopped: Callable[[], bool]
) -> Generator[Progress, None, None]:
    """Track the newest frames and publish them. However it ends, the last message says `ended`."""
    run = Run(source.name)
    with Capture(source) as capture:
        try:
            publisher.send(run.message(Result(status="connecting")))
            for frame in capture.newest_frames(_HEARTBEAT):
                if stopped():
                    break
                started = time.perf_counter()
                result = (
                    tracker.update(frame.image, frame.t) if frame else Result(status=capture.status)
                )
                cost = time.perf_counter() - started
                publisher.send(
                    run.message(result, frame.number, frame.captured)
                    if frame
                    else run.message(result)
                )
                yield Progress(result, cost, capture.dropped)
        finally:
            publisher.send(run.message(Result(status="ended")))


def track_file(
    source: Source, tracker: Tracker, write: Write, stopped: Callable[[], bool]
) -> Iterator[Result]:
    """Track every frame, as fast as they can be decoded."""
    run = Run(source.name)
    for image, t in source.read():
        captured = time.time()
        result = tracker.update(image, t)
        write(image, result, run.message(result, result.frame, captured))
        yield result
        if stopped():
            break
