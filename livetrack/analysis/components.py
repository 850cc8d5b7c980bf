"""Each region's slowest components over a whole clip, and their phases."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from livetrack.analysis.clip import Clip
from livetrack.analysis.sequence import COMPONENTS, PHI, SMOOTHNESS
from livetrack.arca import sfa
from livetrack.arca.solver import autoregressive_precision, solve
from livetrack.behaviour.phase import Phases
from livetrack.config import DEFAULTS
from livetrack.result import Phase

KEPT = 4
_ACTIVE = 0.35  # of the strongest component's height


def _arca(X: np.ndarray, links: np.ndarray) -> np.ndarray:
    return solve(X, autoregressive_precision(links, PHI), SMOOTHNESS, COMPONENTS).V


METHODS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "arca": _arca,
    "sfa": lambda X, links: sfa.sfa(X, links, COMPONENTS),
    "orthogonal-sfa": lambda X, links: sfa.orthogonal_sfa(X, links, COMPONENTS, SMOOTHNESS),
}


class Components(NamedTuple):
    """The active ones from the slowest, then the rest from the highest."""

    values: np.ndarray  # (KEPT, frames with a face), 0 at the neutral face, in slow features' units
    slowness: np.ndarray
    images: np.ndarray  # (KEPT, pixels): the change of texture that goes with each
    phases: list[Phase]


def components_of(clip: Clip, region: str, method: str = "arca") -> Components:
    X = clip.descriptions[:, clip.regions.by_name[region].span].T.astype(float)
    X -= X.mean(axis=1, keepdims=True)
    V = METHODS[method](X, clip.links)
    # Each method has a scale of its own, so scale each component by the movement that goes with it.
    V = V * (np.linalg.norm(X @ V.T, axis=0) / np.square(V).sum(axis=1))[:, None]
    V = np.pad(V, ((0, max(KEPT - len(V), 0)), (0, 0)))  # a frozen picture has no components
    slowness = autoregressive_precision(clip.links, PHI).slowness(V)
    V -= np.median(V[:, clip.at_rest(region)], axis=1, keepdims=True)
    V *= np.where(V.max(axis=1) >= -V.min(axis=1), 1, -1)[:, None]
    heights = V.max(axis=1)
    active = heights >= _ACTIVE * heights.max()
    kept = np.lexsort((np.where(active, slowness, -heights), ~active))[:KEPT]
    values, slowness = V[kept], slowness[kept]
    centred = (values - values.mean(axis=1, keepdims=True)).astype(np.float32)
    images = centred @ clip.fit.textures / (np.square(centred).sum(axis=1, keepdims=True) + 1e-12)
    images *= clip.regions.by_name[region].near
    return Components(values, slowness, images, _phases(clip, region, values, slowness))


def _phases(clip: Clip, region: str, values: np.ndarray, slowness: np.ndarray) -> list[Phase]:
    # From boxes, the basis images take up much of an expression, and the shape moves less.
    threshold = clip.regions.by_name[region].threshold * (0.5 if clip.from_boxes else 1)
    phases = []
    for frame, t, link in zip(values.T, clip.t[clip.seen].tolist(), [0, *clip.links], strict=True):
        if not link:
            machine = Phases(threshold, DEFAULTS)
        phases.append(machine.update(frame.tolist(), slowness, t))
    return phases
