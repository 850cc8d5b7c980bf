"""Joint alignment and component analysis of a whole sequence: equation 8, by alternation."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from livetrack.arca.alignment import Aligner
from livetrack.arca.solver import ArcaFit, Precision, solve

_STEPS = 3  # of alignment, for each frame in each iteration
_SETTLED = 0.01  # the share of a frame's cost that a step must save for another to be tried
_RIGID_DAMPING, _MODE_DAMPING = 1e-4, 0.2  # the latter over each mode's variance


class JointFit(NamedTuple):
    """Equation 8's solution for one clip."""

    arca: ArcaFit  # of the textures' pixels inside the face, less their mean
    shapes: np.ndarray  # (frames, points), in the crops
    textures: np.ndarray  # (frames, pixels of the whole grid)
    costs: np.ndarray  # at the start, and after each iteration


def fit_jointly(
    aligner: Aligner,
    crops: Sequence[np.ndarray],
    shapes: np.ndarray,
    precision: Precision,
    smoothness: float,
    components: int,
    iterations: int,
    advance: Callable[[], object] = lambda: None,
) -> JointFit:
    """Start from `shapes` in grey `crops`. `advance` is called for each frame of each iteration."""
    shapes, inside = shapes.copy(), aligner.mask > 0
    textures = np.empty((len(crops), len(inside)), np.float32)
    for number, crop in enumerate(crops):
        textures[number] = aligner.texture(aligner.smoothed(crop), shapes[number])
    costs = []
    while True:
        # Fix P, and minimise over U and V
        mean = textures.mean(axis=0)
        arca = solve(
            np.subtract(textures[:, inside], mean[inside], dtype=float).T,
            precision,
            smoothness,
            components,
        )
        costs.append(arca.cost)
        if len(costs) > iterations:
            return JointFit(arca, shapes, textures, np.array(costs))
        # Fix U and V, and minimise over each frame's p: (14)
        basis = np.zeros((len(arca.V), len(inside)), np.float32)
        basis[:, inside] = arca.U.T
        for number, v in enumerate(arca.V.T.astype(np.float32)):
            shapes[number], textures[number] = _align(
                aligner, crops[number], shapes[number], textures[number], mean + v @ basis
            )
            advance()


def _align(
    aligner: Aligner, crop: np.ndarray, shape: np.ndarray, texture: np.ndarray, template: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A step is kept only if it lowers the frame's cost, so alignment cannot raise the whole."""
    smoothed, gradients = aligner.smoothed(crop), aligner.gradients(template)
    damping = np.append(np.full(4, _RIGID_DAMPING), _MODE_DAMPING / aligner.mode_variances)
    no_basis = np.empty((0, len(template)), np.float32)
    linearisation = aligner.linearise(gradients, no_basis, aligner.mask, damping)
    cost = aligner.mask.dot(np.square(texture - template))
    for _ in range(_STEPS):
        moved = aligner.moved(
            shape, aligner.solve((texture - template) * aligner.mask, linearisation)
        )
        seen = aligner.texture(smoothed, moved)
        saving = cost - aligner.mask.dot(np.square(seen - template))
        if saving > 0:
            shape, texture, cost = moved, seen, cost - saving
        if saving < _SETTLED * cost:
            break
    return shape, texture
