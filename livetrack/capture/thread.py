"""The capture thread."""

import atexit
import itertools
import logging
import threading
import time
from collections.abc import Iterator
from contextlib import closing
from typing import Self

from livetrack.capture.pace import Pace
from livetrack.capture.ring import Frame, Ring
from livetrack.capture.source import Source
from livetrack.errors import LoginError, SourceError
from livetrack.result import Status

_RETRY_AFTER = 0.2  # seconds
# Cameras lock out an address after five bad logins. These waits spend three in half an hour.
_RETRY_LOGIN_AFTER = (20.0, 300.0, 1500.0)
_STALLED_AFTER = 1.2
_SHUTDOWN_WAIT = 0.1
_EXIT_WAIT = 5.0  # a read that returns while Python is shutting down aborts the process
NAME = "livetrack capture"

log = logging.getLogger("livetrack")


class Capture:
    """Reads a source into a ring buffer: a live one as it comes, any other at its own pace.

    A live source that fails is opened again until it is back: after its first frame, or with
    `wait` from the start. The thread alone touches a webcam, since releasing one from another
    thread crashes.
    """

    def __init__(self, source: Source, wait: bool = False) -> None:
        self._source, self._wait = source, wait
        self._ring = Ring()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name=NAME, daemon=True)
        self._numbers = itertools.count()
        self._origin: float | None = None
        self._refusals = 0
        self._last_arrival: float | None = None
        self._error: Exception | None = None
        self.cause: str | None = None
        """Why there are no frames, if that is known."""

    def __enter__(self) -> Self:
        atexit.register(self._stop, _EXIT_WAIT)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop(_SHUTDOWN_WAIT)

    def _stop(self, wait: float) -> None:
        self._stopping.set()
        self._thread.join(wait)  # a read cannot be interrupted; it ends on its time-out

    @property
    def dropped(self) -> int:
        return self._ring.dropped

    @property
    def status(self) -> Status:
        if self.cause or self._stalled():
            return "reconnecting"
        return "connecting" if self._last_arrival is None else "live"

    def _stalled(self) -> bool:
        last = self._last_arrival
        silence = 0 if last is None else time.perf_counter() - last
        return self._source.live and silence > _STALLED_AFTER

    def newest_frames(self, timeout: float) -> Iterator[Frame | None]:
        """The newest frame each time, or None after `timeout` seconds, until the source ends."""
        try:
            while True:
                frame = self._ring.newest(timeout)
                # After the process was suspended, the ring still holds a frame from before.
                yield None if self._stalled() else frame
        except EOFError:
            if self._error:
                raise self._error from None

    def _run(self) -> None:
        try:
            while not self._stopping.is_set():
                try:
                    return self._read()
                except SourceError as error:
                    self._stopping.wait(self._pause_after(error))
        except Exception as error:
            self._error = error
        finally:
            self._ring.close()
            atexit.unregister(self._stop)

    def _pause_after(self, error: SourceError) -> float:
        """Seconds until the next try. Raises the error if there is to be none."""
        refused = isinstance(error, LoginError)
        if not self._source.live or (self._origin is None and (refused or not self._wait)):
            raise error
        if refused:
            pause = _RETRY_LOGIN_AFTER[self._refusals % len(_RETRY_LOGIN_AFTER)]
            self._refusals += 1
            log.warning("%s; trying again in %d s, so as not to be locked out", error, pause)
        elif str(error) != self.cause:
            log.warning("%s; trying again", error)
        self.cause = str(error)
        return pause if refused else _RETRY_AFTER

    def _read(self) -> None:
        live, pace = self._source.live, Pace()
        with closing(self._source.read()) as frames:
            for image, t in frames:
                if self._origin is None:
                    self._origin = t if live else 0.0
                if self._stopping.wait(0 if live else pace.wait_for(t)):
                    return
                if self.cause:
                    log.info("%s is back", self._source.name)
                self._last_arrival, self.cause, self._refusals = time.perf_counter(), None, 0
                self._ring.put(Frame(image, next(self._numbers), t - self._origin, time.time()))
