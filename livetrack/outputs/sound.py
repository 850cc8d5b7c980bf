"""Carries a clip's sound into the video that is made from it."""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import dropwhile

import av
import numpy as np
from av.container import InputContainer, OutputContainer

_RATE, _BLOCK = 48_000, 1024  # samples: in a second, and in an AAC packet


class Sound:
    """AAC is copied. Anything else becomes AAC, which every browser plays."""

    def __init__(
        self, original: InputContainer, source: av.AudioStream, file: OutputContainer
    ) -> None:
        self._original, self._file, self._source = original, file, source
        video = original.streams.best("video")
        self._start = (video.start_time or 0) * float(video.time_base) if video else 0.0
        codec = self._source.codec_context
        # Outside MP4 and Matroska, each packet holds the header that an MP4 wants in advance.
        if codec.name == "aac" and codec.extradata:
            self._stream = file.add_stream_from_template(self._source)
            self._packets = self._read()
        else:
            self._stream = file.add_stream("aac", _RATE, layout="stereo")
            self._packets = self._encoded()
        self._written_to = -math.inf

    def write_until(self, t: float) -> None:
        """`t` is in seconds from the first frame."""
        while self._written_to < t and (packet := next(self._packets, None)):
            tick = float(packet.time_base)
            packet.pts = packet.dts = (packet.pts or 0) - round(self._start / tick)
            if packet.pts * tick > self._written_to:  # an MP4's times must rise
                packet.stream, self._written_to = self._stream, packet.pts * tick
                self._file.mux(packet)

    def _read(self) -> Iterator[av.Packet]:
        with suppress(av.FFmpegError):  # the picture's reader reports damage
            yield from (each for each in self._original.demux(self._source) if each.size)

    def _encoded(self) -> Iterator[av.Packet]:
        position = round(self._start * _RATE)
        for frame in dropwhile(lambda each: (each.time or 0) < self._start, self._decoded()):
            # The encoder would close a gap, and the sound would run ahead of the picture.
            while frame.time is not None and frame.time * _RATE - position > _BLOCK:
                yield from self._stream.encode(_placed(_silence(), position))
                position += _BLOCK
            yield from self._stream.encode(_placed(frame, position))
            position += frame.samples
        yield from self._stream.encode()

    def _decoded(self) -> Iterator[av.AudioFrame]:
        resamplers: dict[tuple, av.AudioResampler] = {}  # a broadcast may change its format
        for packet in self._read():
            with suppress(av.FFmpegError):  # damage leaves a gap
                for frame in self._source.decode(packet):
                    form = frame.format.name, frame.layout.name, frame.sample_rate
                    if form not in resamplers:
                        resamplers = {form: av.AudioResampler("fltp", "stereo", _RATE)}
                    yield from resamplers[form].resample(frame)


def _silence() -> av.AudioFrame:
    frame = av.AudioFrame.from_ndarray(np.zeros((2, _BLOCK), np.float32), "fltp", "stereo")
    frame.sample_rate = _RATE
    return frame


def _placed(frame: av.AudioFrame, position: int) -> av.AudioFrame:
    frame.pts, frame.time_base = position, Fraction(1, _RATE)
    return frame
