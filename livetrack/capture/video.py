"""Video files."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import av
from av.container import InputContainer

from livetrack.capture.decoder import Decoder
from livetrack.capture.files import contents
from livetrack.capture.source import TimedFrames
from livetrack.errors import SourceError

_SLACK = 0.25  # seconds by which a whole file may fall short of the length that it declares

log = logging.getLogger("livetrack")


def open_video(path: Path) -> InputContainer:
    head = contents(path, limit=8)
    try:
        # A relative name such as rec-12:30.mp4 would be read as a protocol.
        return av.open(path.absolute())
    except av.FFmpegError:
        cut_off = head[4:] == b"ftyp"  # a recorder writes an MP4's index last
        cause = "is cut off before its index" if cut_off else "is not a video"
        raise SourceError(f"{path} {cause}, or is damaged") from None


def read_video(path: Path) -> TimedFrames:
    """Every frame that can be decoded. At the end, a warning says what could not."""
    with open_video(path) as container:
        decoder = Decoder(container, str(path), may_lag=True)
        extent = _Extent(container, decoder)
        for frame, t in decoder.frames(extent.packets()):
            yield decoder.picture(frame), t
    if decoder.t is None:
        raise SourceError(f"{path} holds no frame that can be decoded")
    damage = [t for t in decoder.damage if t < decoder.t - _SLACK]
    if damage:
        log.warning("%s is damaged from %.2f s: some frames are lost or spoilt", path, damage[0])
    if extent.falls_short() or damage != decoder.damage:
        log.warning("%s ended early, at %.2f s: the file is cut off", path, decoder.t)


def length_and_rate(path: Path) -> tuple[int | None, float]:
    """What the container claims, which is often wrong."""
    with open_video(path) as container:
        decoder = Decoder(container, str(path), may_lag=False)
        estimate = round((container.duration or 0) / av.time_base * decoder.fps)
        return decoder.stream.frames or estimate or None, decoder.fps


class _Extent:
    """How far a file's packets reach, against the length that it declares."""

    def __init__(self, container: InputContainer, decoder: Decoder) -> None:
        self._container, self._video = container, decoder.stream
        self._slack = _SLACK + 1 / decoder.fps
        stated = container.duration_estimation_method == "stream"
        self._declared = (container.duration or 0) / av.time_base if stated else 0.0
        self._reached, self._torn = 0.0, False

    def packets(self) -> Iterator[av.Packet | None]:
        """The video's, and then None, which empties the decoder."""
        self._torn = True
        with suppress(av.FFmpegError):
            torn = False
            # The sound counts too, since it may go on after the picture.
            for packet in self._container.demux():
                if packet.size:
                    end = (packet.pts or packet.dts or 0) + (packet.duration or 0)
                    self._reached = max(self._reached, end * float(packet.time_base))
                    torn = packet.is_corrupt
                    if packet.stream is self._video:
                        yield packet
            self._torn = torn
        yield None

    def falls_short(self) -> bool:
        return self._torn or self._reached < self._declared - self._slack
