"""From a video's packets to pictures as a player shows them: upright, with square pixels."""

from collections.abc import Iterable, Iterator

import av
import cv2
import numpy as np
from av.codec.context import Flags
from av.container import InputContainer
from av.sidedata.sidedata import Type
from av.stream import Discard, Disposition
from av.video.reformatter import VideoReformatter

from livetrack.capture.clock import rising
from livetrack.capture.source import DEFAULT_FPS
from livetrack.errors import SourceError
from livetrack.limits import MAX_PIXELS, TOO_LARGE

_SMALL = 640 * 480  # pixels, which one thread decodes about as fast as they are tracked


class Decoder:
    """Decodes the main video. A large file takes every core, which would delay a stream."""

    def __init__(self, container: InputContainer, name: str, is_file: bool) -> None:
        videos = [
            stream
            for stream in container.streams.video
            if Disposition.attached_pic not in stream.disposition  # an album's cover
        ]
        # FFmpeg would play a text file as a terminal.
        if not videos or container.format.name == "tty":
            raise SourceError(f"{name} is not a video")
        best = container.streams.best("video")
        self.stream = next((video for video in videos if video is best), videos[0])
        self._codec, self._name = self.stream.codec_context, name
        if self._codec is None:
            raise SourceError(f"{name} is in a codec that cannot be decoded")
        for other in videos:
            other.discard = Discard.default if other is self.stream else Discard.all
        self._check_size(self._codec.width, self._codec.height)
        threaded = is_file and self._codec.width * self._codec.height > _SMALL
        self._codec.thread_count, self._codec.thread_type = 0 if threaded else 1, "AUTO"

        rate = float(self.stream.guessed_rate or self.stream.average_rate or 0)
        self.fps = rate if 0 < rate < 1000 else DEFAULT_FPS
        self._tick = float(self.stream.time_base)
        self.start = (self.stream.start_time or 0) * self._tick
        """Seconds on the container's clock at the first frame."""
        # The container may overrule the codec, whose ratio can change with the size.
        self._aspect = self.stream.sample_aspect_ratio
        self._is_overruled = bool(self._aspect) and self._aspect != self._codec.sample_aspect_ratio
        self._converter = VideoReformatter()
        self._display: np.ndarray | None = None
        self.t: float | None = None
        """Seconds from the first frame to the latest."""
        self.damage: list[float] = []
        """When frames were lost or spoilt."""
        self.gaps: list[float] = []
        """When a file's frames came late, as if one were missing."""
        self._is_file, self._is_avi = is_file, container.format.name == "avi"

    def frames(self, packets: Iterable[av.Packet | None]) -> Iterator[tuple[av.VideoFrame, float]]:
        """Every frame that can be decoded, at times that always rise."""
        for frame, t in rising(self._stamped(packets), 1 / self.fps):
            if self._is_file and self.t is None:  # from here on, a spoilt frame is better than none
                self._codec.flags |= Flags.output_corrupt
            if self._is_file and self.t is not None and t - self.t > 1.5 / self.fps:
                self.gaps.append(t)
            if frame.is_corrupt or frame.decode_error_flags:
                self._note_damage(t)
            self.t = t
            yield frame, t

    def _stamped(
        self, packets: Iterable[av.Packet | None]
    ) -> Iterator[tuple[av.VideoFrame, float | None]]:
        first = None
        for packet in packets:
            try:
                decoded = self._codec.decode(packet)
            except av.FFmpegError:
                self._note_damage(self.t or 0.0)
                continue
            for frame in decoded:
                # An AVI has only the times at which to decode, and a raw .h264 file has none.
                stamp = frame.dts if self._is_avi else frame.best_effort_timestamp
                first = stamp if first is None else first
                start = (first or 0) * self._tick if self._is_avi else self.start
                yield frame, None if stamp is None else stamp * self._tick - start

    def _note_damage(self, t: float) -> None:
        """The first and the latest, since a camera's would grow for ever."""
        self.damage[1:] = [t]

    def picture(self, frame: av.VideoFrame) -> np.ndarray:
        """BGR uint8, in memory that the codec does not use again."""
        codec = self._codec  # it may be some frames ahead, at another size
        if not self._is_overruled and (codec.width, codec.height) == (frame.width, frame.height):
            self._aspect = codec.sample_aspect_ratio
        width = max(round(frame.width * float(self._aspect or 1)), 1)
        self._check_size(width, frame.height)
        try:
            converted = self._converter.reformat(frame, width, format="bgr24", threads=1)
        except av.FFmpegError:
            raise SourceError(f"{self._name} is in a colour format that cannot be read") from None
        if self._display is None:  # only the first frame is sure to carry it
            matrix = frame.side_data.get(Type.DISPLAYMATRIX)
            values = np.frombuffer(bytes(matrix), np.int32) if matrix else np.eye(3)
            self._display = values.reshape(3, 3)[:2, :2]
        image = _displayed(converted.to_ndarray(), self._display)
        return image.copy() if converted is frame else np.ascontiguousarray(image)

    def _check_size(self, width: int, height: int) -> None:
        if width * height > MAX_PIXELS:
            raise SourceError(f"{self._name} {TOO_LARGE}")


def _displayed(image: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Turned and flipped by an MP4 display matrix, under which (x', y') = (x, y) matrix."""
    (across, _), (_, down) = matrix
    if abs(matrix[0, 1]) > abs(across):
        image, across, down = cv2.transpose(image), matrix[1, 0], matrix[0, 1]
    if across < 0 or down < 0:
        image = cv2.flip(image, -1 if across < 0 and down < 0 else int(across < 0))
    return image
