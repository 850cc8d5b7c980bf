"""Tells a file that is damaged or cut off. FFmpeg steps over most damage without an error."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from itertools import compress

import av
import numpy as np
from av.container import InputContainer

from livetrack.capture.decoder import Decoder

_SLACK = 0.25  # seconds by which a whole file may fall short of the length that it declares
_HEADERS = 2048  # bytes that may lie between two packets
_INDEX_ENTRY = 32  # bytes for each packet, in an index at the file's end
_PACKED = ("matroska,webm", "flv", "asf")  # formats that hold little but their packets, in order

log = logging.getLogger("livetrack")


class Survey:
    """Reads a file's packets, and compares them with what the file declares."""

    def __init__(self, container: InputContainer, decoder: Decoder) -> None:
        self._container, self._decoder, self._size = container, decoder, container.size or 0
        self._is_packed = container.format.name in _PACKED
        self._reached = 0.0  # seconds
        self._end = self._count = 0  # the last byte that was read, and the packets
        self._skips: list[float] = []  # when bytes were stepped over, or a packet was torn
        self._missing = 0  # frames that the index lists
        self._is_cut_off = True

    def packets(self) -> Iterator[av.Packet | None]:
        """The video's, and then None, which empties the decoder."""
        video, torn, frames = self._decoder.stream, None, 0
        with suppress(av.FFmpegError):
            # The sound counts too, since it may go on after the picture.
            for packet in filter(lambda each: each.size, self._container.demux()):
                if torn:  # held back: as the last, its error would cost the frames before it
                    self._skips.append(self._decoder.t or 0.0)
                    if torn.stream is video:
                        yield torn
                self._measure(packet)
                torn = packet if packet.is_corrupt else None
                frames += packet.stream is video
                if packet.stream is video and not torn:
                    yield packet
            self._is_cut_off = bool(torn) or self._falls_short()
            self._missing = len(video.index_entries) - frames
        yield None

    def report(self, name: str) -> None:
        """Warn of what was lost."""
        decoder = self._decoder
        # Padding is stepped over too, and a camera may skip frames. Both at once is damage.
        skips = np.sort([*self._skips, np.inf])
        nearest = skips[np.searchsorted(skips, np.subtract(decoder.gaps, 0.5))]
        decoder.damage += compress(decoder.gaps, nearest - decoder.gaps < 0.5)
        if self._missing > 0 and not (decoder.damage or self._is_cut_off):
            log.warning("%s is damaged: %d of its frames cannot be found", name, self._missing)
        report(name, decoder, self._is_cut_off)

    def _measure(self, packet: av.Packet) -> None:
        tick, start = float(packet.time_base), packet.pts or packet.dts or 0
        self._reached = max(self._reached, (start + (packet.duration or 0)) * tick)
        position = packet.pos or 0
        if self._is_packed and self._count and position > self._end + _HEADERS:
            self._skips.append(start * tick - self._decoder.start)
        self._end, self._count = max(self._end, position) + packet.size, self._count + 1

    def _falls_short(self) -> bool:
        container, decoder = self._container, self._decoder
        if container.duration_estimation_method == "stream":
            declared = (container.duration or 0) / av.time_base
            if self._reached < declared - _SLACK - 1 / decoder.fps:
                return True
        # With no index, a bad header ends the file, and its length is only what could be read.
        unread = self._size - self._end - _INDEX_ENTRY * self._count - _HEADERS
        return not decoder.stream.frames and unread > self._size / 4


def report(name: str, decoder: Decoder, is_cut_off: bool = False) -> None:
    """Warn of frames that were lost or spoilt. At the very end, they mean a cut."""
    end = decoder.t or 0.0
    if earlier := [t for t in decoder.damage if t < end - _SLACK]:
        log.warning("%s is damaged from %.2f s: some frames are lost or spoilt", name, min(earlier))
    if is_cut_off or earlier != decoder.damage:
        log.warning("%s ended early, at %.2f s: it is cut off or damaged there", name, end)
