"""Objects are cut out of their pictures, and expected errors are fitted without bias."""

import numpy as np
import pytest

from livetrack.training.grounds import are_outlines, outlined, segmented
from livetrack.training.regression import log_linear
from tests.kites import kite, kites

SHAPES = np.array([shape for _, shape in kites(8, seed=0)])


def overlap(mask, other):
    return (mask & other).sum() / (mask | other).sum()


def test_only_points_that_run_round_the_object_are_an_outline():
    ring = np.exp(2j * np.pi * np.arange(10) / 10)
    limbs = np.append(0, np.outer(np.exp(0.4j * np.arange(5)), [2, 3, 4, 5]))
    assert are_outlines(SHAPES) and are_outlines(SHAPES[:, ::-1])
    for other in (SHAPES[:, [0, 6, 2, 9, 4, 11, 1, 7, 3, 10, 5, 8]], [[*ring, *2 * ring]], [limbs]):
        assert not are_outlines(np.array(other))


def test_an_object_is_cut_out_by_colour_from_points_inside_it():
    image, outline = kite()
    truth = outlined(image.shape, outline) > 0
    assert overlap(truth, (image > 145) | (image < 60)) > 0.9
    colour = np.dstack([image, np.full_like(image, 90), 255 - image])
    inside = outline.mean() + 0.8 * (outline[::2] - outline.mean())
    assert overlap(segmented(colour, inside) > 0, truth) > 0.85


def test_nothing_is_cut_out_where_no_object_stands_out():
    noise = np.random.default_rng(0).integers(100, 110, (120, 160, 3), dtype=np.uint8)
    assert segmented(noise, SHAPES[0]) is None
    assert segmented(np.dstack([kite()[0]] * 3), kite()[1]) is None


@pytest.mark.parametrize("seed", range(3))
def test_the_regression_gives_the_mean_size_and_not_the_typical_one(seed):
    rng = np.random.default_rng(seed)
    cues = rng.normal(size=(5000, 2))
    sizes = rng.exponential(np.exp(cues @ (0.8, -0.3) + 0.5))
    np.testing.assert_allclose(log_linear(cues, sizes, 1e-4), (0.8, -0.3, 0.5), atol=0.06)
