"""Learns the directions of aligned texture that tell one person from another."""

import numpy as np
import torch
from scipy.linalg import eigh

from livetrack.arca.alignment import Aligner
from livetrack.shape.crop import cut
from livetrack.shape.similarity import Similarity, as_complex, as_points
from tools.training import degrade, faces
from tools.training.faces import Example
from tools.training.networks import Student

DIMENSIONS = 96
PEOPLE = 3000


def fit_identity(
    network: Student, aligner: Aligner, examples: list[Example]
) -> tuple[np.ndarray, np.ndarray]:
    """The mean texture, and a basis by linear discriminant analysis.

    There is one picture of each person, so what varies within one has to be made: other light,
    another camera, the mirror image, and whatever the face's shape predicts, such as its pose.
    """
    rng = np.random.default_rng(0)
    people = [examples[i] for i in rng.choice(len(examples), PEOPLE, replace=False)]
    views = [
        _view(network, aligner, person, rng, flip) for person in people for flip in (False, True)
    ]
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
    total = textures.T @ textures
    basis = eigh(total, within)[1][:, -DIMENSIONS:]
    return mean.astype("f4"), (basis / (textures @ basis).std(axis=0)).T.astype("f4")


def _view(
    network: Student, aligner: Aligner, person: Example, rng: np.random.Generator, flip: bool
) -> tuple[np.ndarray, np.ndarray]:
    """A texture as the tracker would take it, and its shape parameters."""
    placement = (
        faces.reference().onto(person.shape).after(Similarity(1, complex(*rng.normal(0, 1.5, 2))))
    )
    crop = cut(person.image, placement, faces.CROP)[:, :: -1 if flip else 1].copy()
    crop = degrade.through_camera(degrade.relight(crop, rng), rng, blur=0.7)
    shape = as_complex(network(torch.from_numpy(crop).float()[None])[0][0, :, :2].numpy())
    deviation = as_points(faces.reference().normalise(shape) - faces.reference().shape).ravel()
    parameters = as_points(aligner.moves[4:]).reshape(-1, len(deviation)) @ deviation
    return aligner.texture(aligner.prepare(crop), shape), parameters
