"""Video files."""

from pathlib import Path

import av
from av.container import InputContainer

from livetrack.capture.damage import Survey
from livetrack.capture.decoder import Decoder
from livetrack.capture.files import contents
from livetrack.capture.source import TimedFrames
from livetrack.errors import SourceError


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
        decoder = Decoder(container, str(path), is_file=True)
        survey = Survey(container, decoder)
        for frame, t in decoder.frames(survey.packets()):
            yield decoder.picture(frame), t
    if decoder.t is None:
        raise SourceError(f"{path} holds no frame that can be decoded")
    survey.report(str(path))


def length_and_rate(path: Path) -> tuple[int | None, float]:
    """What the container claims, which is often wrong."""
    with open_video(path) as container:
        decoder = Decoder(container, str(path), is_file=True)
        estimate = round((container.duration or 0) / av.time_base * decoder.fps)
        return decoder.stream.frames or estimate or None, decoder.fps
