"""The capture thread."""

import itertools
import threading
import time
from collections.abc import Iterator
from contextlib import closing
from typing import Self

from livetrack.capture.ring import Frame, Ring
from livetrack.capture.source import Source
from livetrack.errors import SourceError
from livetrack.result import Status

_RETRY_AFTER = 0.3  # seconds
_STALLED_AFTER = 1.2
_SHUTDOWN_WAIT = 0.4


class Capture:
    """Reads a source into a ring buffer: a live one as it comes, any other at its own pace.

    A live source that fails after its first frame is opened again until it is back. The thread
    alone touches OpenCV's capture, since releasing one from another thread crashes.
    """

    def __init__(self, source: Source) -> None:
        self._source = source
        self._ring = Ring()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="livetrack capture", daemon=True)
        self._numbers = itertools.count()
        self._origin: float | None = None
        self._last_arrival: float | None = None
        self._error: Exception | None = None

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join(_SHUTDOWN_WAIT)  # a read cannot be interrupted; it ends on its time-out

    @property
    def dropped(self) -> int:
        return self._ring.dropped

    @property
    def status(self) -> Status:
        if self._last_arrival is None:
            return "connecting"
        stalled = self._source.live and time.monotonic() - self._last_arrival > _STALLED_AFTER
        return "reconnecting" if stalled else "live"

    def newest_frames(self, timeout: float) -> Iterator[Frame | None]:
        """The newest frame each time, or None after `timeout` seconds, until the source ends."""
        try:
            while True:
                yield self._ring.newest(timeout)
        except EOFError:
            if self._error:
                raise self._error from None

    def _run(self) -> None:
        try:
            while self._read_until_lost() and not self._stopping.wait(_RETRY_AFTER):
                pass
        except Exception as error:
            self._error = error
        finally:
            self._ring.close()

    def _read_until_lost(self) -> bool:
        """True if the source failed, and is worth another try."""
        live = self._source.live
        try:
            with closing(self._source.read()) as frames:
                for image, t in frames:
                    if self._origin is None:
                        self._origin = time.monotonic() - t if not live else t
                    if self._stopping.wait(0 if live else self._origin + t - time.monotonic()):
                        break
                    self._last_arrival = time.monotonic()
                    since_start = t - self._origin if live else t
                    self._ring.put(Frame(image, next(self._numbers), since_start, time.time()))
        except SourceError:
            if live and self._last_arrival is not None:
                return True
            raise
        return False
