"""A clip's face, frame by frame, aligned and described."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from livetrack.analysis.sequence import ITERATIONS, MIN_FRAMES, PHI, Sequence
from livetrack.arca.joint import JointFit
from livetrack.behaviour.regions import Regions
from livetrack.behaviour.texture import regions_for
from livetrack.detector.model import ModelPath, load_model
from livetrack.errors import AnalysisError
from livetrack.shape.similarity import as_complex
from livetrack.tracking.tracker import Tracker


class Clip(NamedTuple):
    """`t` has every frame. The other arrays have only those with a face, which `seen` numbers."""

    name: str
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
) -> Clip:
    """Track the clip, then fit it jointly. `aligning(steps)` gives what to call at each step."""
    tracker, sequence = Tracker(model), Sequence(load_model(model))
    times: list[float] = []
    seen, ids = [], []
    for number, (image, t) in enumerate(frames):
        times.append(t)
        for face in tracker.update(image, t).faces:
            seen.append(number)
            ids.append(face.id)
            if from_boxes:
                sequence.add_box(image, [*face.landmarks.min(axis=0), *face.landmarks.max(axis=0)])
            else:
                sequence.add_shape(image, as_complex(face.landmarks))
    if not seen:
        raise AnalysisError(f"there is no {sequence.model.name} in {name}")
    if len(seen) < MIN_FRAMES:
        raise AnalysisError(
            f"{name} has too few frames with a face: {len(seen)}, and {MIN_FRAMES} are needed"
        )
    links = PHI * ((np.diff(seen) == 1) & (np.diff(ids) == 0))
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
        from_boxes,
        np.array(times),
        np.array(seen),
        links,
        sequence.crops,
        fit,
        sequence.mask,
        regions,
        descriptions,
        tension,
    )
