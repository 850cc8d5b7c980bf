"""How a source is to be read and tracked. It can be sent to another process."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from livetrack.capture.source import Source
    from livetrack.tracking.tracker import Tracker


class Settings(NamedTuple):
    model: Path | None
    max_faces: int
    gestures: Path | None
    fov: float
    rotate: int
    mirror: bool
    mesh: bool = False
    profile: Path | None = None
    size: tuple[int, int] | None = None
    fps: float | None = None
    wait: bool = True  # for a camera that is absent at the start
    viewed: bool = False  # whether the viewer is on
    min_face: float | None = None

    def tracker(self) -> "Tracker":
        from livetrack.tracking.tracker import Tracker

        return Tracker(
            self.model,
            self.max_faces,
            self.gestures,
            self.fov,
            self.mesh,
            self.profile,
            min_face=self.min_face,
        )

    def source(self, name: str | Path) -> "Source":
        from livetrack.capture.reader import find_source
        from livetrack.capture.webcam import Mode

        return find_source(name, self.rotate, self.mirror, Mode(self.size, self.fps))
