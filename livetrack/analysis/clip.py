"""A clip's face, frame by frame, aligned and described."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from livetrack.analysis.sequence import ITERATIONS, MIN_FRAMES, PHI, Sequence
from livetrack.analysis.subject import ANYONE, Subject
from livetrack.arca.joint import JointFit
from livetrack.behaviour.regions import Regions
from livetrack.behaviour.texture import regions_for
from livetrack.detector.model import ModelPath, load_model
from livetrack.errors import AnalysisError


class Clip(NamedTuple):
    """`t` has every frame. The other arrays have only those with a face, which `seen` numbers."""

    name: str
    face: int | None  # the id that was asked for
    from_boxes: bool
    t: np.ndarray
    seen: np.ndarray
    links: np.ndarray  # between one of those frames and the next: 0 across a gap or a new face
    crops: list[np.ndarray]
    fit: JointFit
    mask: np.ndarray
    regions: Regions
    descriptions: np.ndarray
    tension: dict[str, np.ndarray]

    def at_rest(self, region: str) -> np.ndarray:
        """Which frames show the region at its most relaxed."""
        return self.tension[region] <= np.quantile(self.tension[region], 0.25)


def read_clip(
    name: str,
    frames: Iterable[tuple[np.ndarray, float]],
    model: ModelPath | None = None,
    from_boxes: bool = False,
    iterations: int = ITERATIONS,
    aligning: Callable[[int], Callable[[], object]] = lambda _steps: lambda: None,
    subject: Subject = ANYONE,
) -> Clip:
    """Track the clip, then fit it jointly. `aligning(steps)` gives what to call at each step."""
    sequence = Sequence(load_model(model))
    times, seen, linked = sequence.add_followed(subject.follow(name, frames, model), from_boxes)
    if len(seen) < MIN_FRAMES:
        raise AnalysisError(
            f"{name} has too few frames with a face: {len(seen)}, and {MIN_FRAMES} are needed"
        )
    links = PHI * linked
    fit = sequence.fit(links, iterations=iterations, advance=aligning(iterations * len(seen)))

    regions = regions_for(sequence.model)
    descriptions = np.empty((len(seen), regions.head.stop), np.float32)
    tension = {region: np.empty(len(seen)) for region in regions.by_name}
    for row, description in enumerate(regions.describe_all(fit.shapes, fit.textures)):
        descriptions[row] = description
        for region, value in regions.tension(fit.shapes[row]).items():
            tension[region][row] = value
    return Clip(
        name,
        subject.face,
        from_boxes,
        times,
        seen,
        links,
        sequence.crops,
        fit,
        sequence.mask,
        regions,
        descriptions,
        tension,
    )
