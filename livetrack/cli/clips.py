"""What the commands that read whole clips share."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from livetrack.cli.status import progress
from livetrack.errors import SourceError

if TYPE_CHECKING:
    import numpy as np

    from livetrack.capture.source import Source


class File(NamedTuple):
    source: "Source"
    path: Path
    length: int | None
    fps: float

    def frames(self, doing: str) -> "Iterator[tuple[np.ndarray, float]]":
        """With a progress bar."""
        yield from progress(self.source.read(), doing, self.length)


def open_file(name: str, rotate: int = 0, mirror: bool = False) -> File:
    from livetrack.capture.reader import find_source

    # Here a folder named 0 or demo is not a camera.
    source = find_source(Path(name) if os.path.exists(name) else name, rotate, mirror)
    if source.path is None:
        raise SourceError(
            f"{source.name} never ends, or is on a server: give a video file or a folder"
        )
    return File(source, source.path, *source.claims())
