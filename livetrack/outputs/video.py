"""Writes an MP4 that browsers play: H.264, with each frame at its own time, and a clip's sound."""

import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import InputContainer, OutputContainer
from av.stream import Disposition
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from livetrack.archive import replacing
from livetrack.outputs.sound import Sound

_TICKS = 90_000  # in a second
_QUICKLY = {"preset": "ultrafast", "crf": "21"}
_BT601 = 6  # FFmpeg's tag for the matrix that the frames are converted by


class VideoWriter:
    def __init__(self, file: OutputContainer, fps: float, original: InputContainer | None) -> None:
        self._file, self._fps, self._converter = file, fps, VideoReformatter()
        self._stream = file.add_stream("libx264", Fraction(fps).limit_denominator(1001), _QUICKLY)
        self._codec = self._stream.codec_context
        self._codec.time_base, self._codec.thread_type = Fraction(1, _TICKS), "FRAME"
        self._codec.colorspace, self._codec.color_range = _BT601, ColorRange.MPEG
        sounds = [each for each in original.streams.audio if each.cctx] if original else []
        sounds.sort(key=lambda each: Disposition.default not in each.disposition)
        self._sound = Sound(original, sounds[0], file) if original and sounds else None
        self._count, self._tick = 0, -1

    def write(self, image: np.ndarray, t: float | None = None) -> None:
        """A BGR frame. One of another size than the first is fitted into that, between bars."""
        if not self._count:  # H.264's colour needs even sides
            self._codec.height, self._codec.width = (side + side % 2 for side in image.shape[:2])
        fitted = _fitted(image, self._codec.width, self._codec.height)
        frame = self._converter.reformat(
            av.VideoFrame.from_numpy_buffer(fitted, "bgr24"),
            format="yuv420p",
            dst_colorspace=Colorspace.ITU601,
            dst_color_range=ColorRange.MPEG,
            threads=1,
        )
        t = self._count / self._fps if t is None else t
        self._count, self._tick = self._count + 1, max(round(t * _TICKS), self._tick + 1)
        frame.pts, frame.time_base = self._tick, self._codec.time_base
        self._mux(self._stream.encode(frame))
        if self._sound:
            self._sound.write_until(t)

    def finish(self, whole: bool) -> None:
        self._mux(self._stream.encode())
        if self._sound and whole:
            self._sound.write_until(math.inf)

    def _mux(self, packets: list) -> None:
        for packet in packets:
            packet.duration = round(_TICKS / self._fps)  # or players would drop the last frame
            self._file.mux(packet)


@contextmanager
def video_writer(
    path: Path, fps: float, sound_of: Path | None = None, stopped: Callable[[], bool] = bool
) -> Iterator[Callable[..., None]]:
    """Gives `write(image, t=None)`. If `stopped`, the sound ends with the last frame."""
    with replacing(path) as partial, ExitStack() as stack:
        try:
            original = None
            with suppress(av.FFmpegError):  # a picture that FFmpeg cannot read has no sound
                original = stack.enter_context(av.open(sound_of.absolute())) if sound_of else None
            with av.open(partial, "w", "mp4", container_options={"movflags": "+faststart"}) as file:
                writer = VideoWriter(file, fps, original)
                yield writer.write
                writer.finish(whole=not stopped())
        except av.FFmpegError as error:
            raise OSError(error.errno, error.strerror) from None


def _fitted(image: np.ndarray, width: int, height: int) -> np.ndarray:
    rows, columns = image.shape[:2]
    if (columns, rows) == (width, height):
        return np.ascontiguousarray(image)
    if (columns + columns % 2, rows + rows % 2) != (width, height):
        scale = min(width / columns, height / rows)
        columns, rows = max(round(scale * columns), 1), max(round(scale * rows), 1)
        image = cv2.resize(image, (columns, rows), interpolation=cv2.INTER_AREA)
    canvas = np.zeros((height, width, 3), np.uint8)
    top, left = (height - rows) // 2, (width - columns) // 2
    canvas[top : top + rows, left : left + columns] = image
    return canvas
