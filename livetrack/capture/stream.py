"""RTSP and HTTP streams."""

import math
import time
from collections.abc import Iterator
from contextlib import closing, suppress

import av
from av.container import InputContainer

from livetrack.capture.address import Address
from livetrack.capture.backlog import Backlog
from livetrack.capture.connection import Camera
from livetrack.capture.damage import report
from livetrack.capture.decoder import Decoder
from livetrack.capture.pace import Pace
from livetrack.capture.packets import packets
from livetrack.capture.source import TimedFrames
from livetrack.errors import SourceError

_LEAST_PATIENCE, _MOST_PATIENCE = 1.2, 10.0  # seconds of silence
_PACED_PATIENCE = 6.0  # after all that was read ahead has been played
_REPEATED = 3.0  # seconds of waiting, in which a live playlist gives all that it still holds
_STEADY = 30  # frames

Decoded = Iterator[tuple[av.VideoFrame, float]]


class Stream:
    """A camera's frames are passed on as they come. HLS and files are played at their own pace."""

    def __init__(self, address: Address) -> None:
        self._address, self._camera = address, Camera(address)
        self._patience = _LEAST_PATIENCE
        self._download = False
        self._played = -math.inf  # the last frame that was played, on the stream's own clock

    def read(self) -> TimedFrames:
        container = self._camera.connect(self._download)
        try:
            decoder = Decoder(container, self._address.name, is_file=False)
        except SourceError:
            container.close()
            raise
        finite = self._address.scheme.startswith("http") and _is_file(container)
        paced = finite or container.format.name == "hls"
        patience = _PACED_PATIENCE if paced else self._patience
        incoming = packets(container, decoder.stream, patience)
        with closing(incoming), suppress(ConnectionError):
            if paced:
                yield from self._play(decoder, decoder.frames(incoming), finite)
            else:
                yield from self._relay(decoder, decoder.frames(incoming))
            if finite and decoder.t is not None:
                self._camera.check_parts()
                report(self._address.name, decoder)
                return
        self._camera.check_parts()
        if finite and decoder.t is None and not self._download:
            # An MP4 whose index comes last, on a server that cannot go back to its start
            self._download = True
            yield from self.read()
            return
        cause = "sends no frames" if decoder.t is None else "stopped sending frames"
        raise SourceError(f"{self._address.name} {cause}")

    def _relay(self, decoder: Decoder, frames: Decoded) -> TimedFrames:
        """Timed by their arrival. If few come, the next connection gets more patience."""
        started, count, backlog = time.perf_counter(), 0, Backlog()
        try:
            for frame, t in frames:
                if not backlog.holds(t):
                    count += 1
                    yield decoder.picture(frame), time.perf_counter()
        finally:
            if count >= _STEADY:
                self._patience = _LEAST_PATIENCE
            elif time.perf_counter() - started > self._patience:
                self._patience = min(2 * self._patience, _MOST_PATIENCE)

    def _play(self, decoder: Decoder, frames: Decoded, finite: bool) -> TimedFrames:
        """What an earlier connection played is not played again."""
        pace, played = Pace(), self._played + 0.5 / decoder.fps
        started = _idle_clock()
        for frame, t in frames:
            # If earlier times keep coming, the stream has started again.
            if decoder.start + t < played and (finite or _idle_clock() - started < _REPEATED):
                continue
            image, self._played = decoder.picture(frame), decoder.start + t
            time.sleep(pace.wait_for(t))
            yield image, pace.origin + t


def _idle_clock() -> float:
    return time.perf_counter() - time.thread_time()


def _is_file(container: InputContainer) -> bool:
    """A snapshot is a camera's, and cameras make up a length for MJPEG."""
    pictures = container.format.name.endswith(("_pipe", "jpeg", "image2"))
    growing = container.format.name == "hls" and not container.duration
    return not pictures and not growing and bool(container.duration or (container.size or 0) > 0)
