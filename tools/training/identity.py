"""Learns the directions of aligned texture that tell one person from another."""

import numpy as np
from scipy.linalg import eigh

from livetrack.arca.alignment import Aligner
from livetrack.detector.model import Model
from livetrack.shape import ibug
from livetrack.shape.crop import cut
from livetrack.shape.similarity import Similarity, as_complex, as_points
from tools.training.clutter import Clutter
from tools.training.degrade import degraded
from tools.training.drawing import Rng
from tools.training.photographs import SIDE, Photographs
from tools.training.render import render

DIMENSIONS = 96


def identity_arrays(model: Model, people: Photographs, things: Clutter) -> dict[str, np.ndarray]:
    """The mean texture, and a basis by linear discriminant analysis.

    There is one picture of each person, so what varies within one has to be made: another
    expression, pose and light, another camera, and the mirror image.
    """
    rng, aligner = np.random.default_rng(0), Aligner(model.shape, model.texture_side, modes=12)
    views = []
    for number in people.sources.tolist():
        scene = things.patch(SIDE, rng)
        other = render(people, number, scene, scene, rng, wide=0)
        if other.visible[ibug.INNER].min() > 0.5:
            for picture, points in ((people.pictures[number], people.points(number)), other[:2]):
                shape = as_complex(points[: ibug.POINTS, :2])
                views.append(_view(model, aligner, picture, shape, rng, rng.random() < 0.5))
    textures, shapes = map(np.array, zip(*views, strict=True))
    mean = textures.mean(axis=0)
    textures = (textures - mean) * aligner.mask
    textures /= np.linalg.norm(textures, axis=1, keepdims=True)
    modes = np.column_stack([shapes, shapes[:, :4] ** 2])
    modes -= modes.mean(axis=0)
    from_shape = modes @ np.linalg.lstsq(modes, textures)[0]
    differences = textures[::2] - textures[1::2]
    within = differences.T @ differences + 4 * from_shape.T @ from_shape
    within += 0.5 * within.diagonal().mean() * np.eye(len(within))
    basis = eigh(textures.T @ textures, within)[1][:, -DIMENSIONS:]
    basis /= (textures @ basis).std(axis=0)
    return {"mean_texture": mean.astype("f4"), "identity_basis": basis.T.astype("f4")}


def _view(
    model: Model, aligner: Aligner, picture: np.ndarray, shape: np.ndarray, rng: Rng, flip: bool
) -> tuple[np.ndarray, np.ndarray]:
    """A texture as the tracker would take it, and its shape parameters."""
    reference, shift = model.reference, Similarity(1, complex(*rng.normal(0, 1.5, 2)))
    crop = cut(picture, reference.onto(shape).after(shift), model.crop_size)
    crop = degraded(crop[:, :: -1 if flip else 1], rng, blur=0.7)
    shape = model.detectors.measure([crop])[0].points[: model.landmarks]
    deviation = as_points(reference.normalise(shape) - reference.shape).ravel()
    parameters = as_points(aligner.moves[4:]).reshape(-1, len(deviation)) @ deviation
    return aligner.texture(aligner.smoothed(crop), shape), parameters
