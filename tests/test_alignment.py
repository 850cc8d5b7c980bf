import cv2
import numpy as np
import pytest

import livetrack
from livetrack.arca.alignment import Aligner
from livetrack.shape.crop import cut
from livetrack.shape.similarity import Similarity, as_points
from tests.support import shape_of


@pytest.fixture(scope="module")
def aligner(model):
    return Aligner(model.shape, 36, modes=6)


@pytest.fixture(scope="module")
def face(model, portrait):
    """The portrait's crop, and its shape there."""
    shape = shape_of(livetrack.detect(portrait)[0])
    placement = model.reference.onto(shape)
    return cut(portrait, placement, 96), placement.undo(shape)


def test_the_jacobian_matches_finite_differences(model, aligner):
    def sample(shape):
        x, y = aligner.warp.positions(shape).reshape(-1, 2).T
        return np.sin(x / 17) * np.cos(y / 13) + x * y / 3000

    mean = model.reference.shape
    gradients, no_basis = aligner.gradients(sample(mean)), np.empty((0, len(aligner.mask)))
    jacobian = aligner.linearise(gradients, no_basis, aligner.mask, np.ones(1)).rows
    for row, move in zip(jacobian * aligner.mask, aligner.moves, strict=True):
        differences = (sample(mean + 0.5 * move) - sample(mean - 0.5 * move)) * aligner.mask
        assert np.linalg.norm(row - differences) < 0.01 * np.linalg.norm(differences)


def align(aligner, crop, shape, template, basis):
    smoothed, gradients = aligner.smoothed(crop), aligner.gradients(template)
    precision = np.full(len(aligner.moves) + len(basis), 1e-4)
    for _ in range(12):
        residual = aligner.texture(smoothed, shape) - template
        linearisation = aligner.linearise(gradients, basis, aligner.mask, precision)
        shape = aligner.moved(shape, aligner.solve(residual * aligner.mask, linearisation))
    return shape


@pytest.mark.parametrize("seed", range(5))
def test_alignment_recovers_a_known_motion_under_other_light(aligner, face, seed):
    crop, shape = face
    rng = np.random.default_rng(seed)
    linear = np.exp(complex(*rng.uniform(-0.03, 0.03, 2)))
    motion = Similarity(linear, (1 - linear) * (48 + 48j) + complex(*rng.uniform(-1.5, 1.5, 2)))
    later = cv2.warpAffine(
        crop, motion.matrix(), (96, 96), None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE
    )
    template = aligner.texture(aligner.smoothed(crop), shape)
    found = align(
        aligner, np.uint8(later * 0.7), shape, template, np.zeros((0, len(template)), "f4")
    )
    assert np.abs(found - motion.apply(shape)).mean() < 0.12


def test_a_change_that_the_basis_knows_does_not_move_the_shape(aligner, face):
    crop, shape = face
    changed = cv2.circle(crop.copy(), as_points(shape)[57].astype(int).tolist(), 7, 20, -1)
    template, after = (aligner.texture(aligner.smoothed(c), shape) for c in (crop, changed))
    known = ((after - template) / np.linalg.norm(after - template))[None]
    assert np.abs(align(aligner, changed, shape, template, known) - shape).mean() < 0.01
    assert np.abs(align(aligner, changed, shape, template, known[:0]) - shape).mean() > 0.1
