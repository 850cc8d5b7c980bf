"""What every source of frames provides."""

import os
from collections.abc import Callable, Generator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

DEFAULT_FPS = 30.0  # of a folder, or of a video that gives none
TimedFrames = Generator[tuple[np.ndarray, float], None, None]


def shown_name(path: str | os.PathLike[str]) -> str:
    """A file's own name. One that is not valid UTF-8 could not go into a message."""
    return os.fsencode(os.path.basename(path)).decode(errors="replace")


@dataclass(frozen=True)
class Source:
    name: str
    """Safe to show: it holds no credentials."""
    read: Callable[[], TimedFrames]
    """Opens the source, and yields BGR frames with their seconds, or raises SourceError."""
    live: bool = False
    """Frames come at their own pace, and a failure is worth another try."""
    path: Path | None = None
    """Set for a file or a folder."""
    claims: Callable[[], tuple[int | None, float]] = lambda: (None, DEFAULT_FPS)
    """The frame count, if it is known, and the rate. Containers often get them wrong."""
    adjustable: bool = False
    """A webcam, which can be asked for a size and a rate."""
