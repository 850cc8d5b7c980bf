import cv2
import numpy as np
import pytest

from livetrack.shape import ibug
from livetrack.shape.crop import cut
from livetrack.shape.similarity import Similarity, as_complex
from livetrack.shape.warp import PiecewiseAffine


def random_similarity(rng):
    return Similarity(np.exp(complex(*rng.normal(0, (1, 2)))), complex(*rng.normal(0, 100, 2)))


@pytest.mark.parametrize("seed", range(5))
def test_a_similarity_is_recovered_composed_and_undone(model, seed):
    rng, mean = np.random.default_rng(seed), model.reference.shape
    one, other = random_similarity(rng), random_similarity(rng)
    np.testing.assert_allclose(model.reference.onto(one.apply(mean)), one)
    np.testing.assert_allclose(one.after(other).apply(mean), one.apply(other.apply(mean)))
    np.testing.assert_allclose(one.inverse().apply(one.apply(mean)), mean)


def test_the_mirror_order_maps_the_mean_face_onto_itself(model):
    mean = model.reference.shape
    np.testing.assert_allclose(model.crop_size - 1 - mean[ibug.MIRROR].conj(), mean, atol=1e-6)


def test_the_warp_and_its_composition_are_exact_for_an_affine_map(model):
    mean = model.reference.shape
    warp = PiecewiseAffine(mean, model.shape.triangles, 30)

    def affine(z):
        return (1.2 + 0.3j) * z + 0.2j * z.conj() + 5

    positions = as_complex(warp.positions(affine(mean))).ravel()
    assert warp.inside.mean() > 0.6
    np.testing.assert_allclose(positions[warp.inside], affine(warp.pixels[warp.inside]), atol=1e-3)
    moves = as_complex(np.random.default_rng(0).normal(size=(68, 2)))
    np.testing.assert_allclose(warp.compose(affine(mean), moves), affine(mean + moves))


@pytest.mark.parametrize("scale", [0.5, 1, 1.4, 1.5, 2.8, 3, 5, 7, 12])
def test_a_crop_puts_a_spot_where_its_placement_says(scale):
    spot = 700.3 + 611.6j
    y, x = np.mgrid[:1301, :1403]
    image = np.uint8(250 * np.exp(-0.5 * (abs(x + 1j * y - spot) / (3 * max(scale, 1))) ** 2))
    linear = scale * np.exp(0.4j)
    placement = Similarity(linear, spot - linear * (40 + 55j))
    moments = cv2.moments(cut(image, placement, 96))
    assert complex(moments["m10"], moments["m01"]) / moments["m00"] == pytest.approx(
        40 + 55j, abs=0.03
    )


@pytest.mark.parametrize("seed", range(30))
def test_any_crop_of_any_plain_picture_is_plain(seed):
    rng = np.random.default_rng(seed)
    image = np.full((*rng.choice([1, 2, 5, 33, 200], 2), 3), 77, np.uint8)
    assert (cut(image, random_similarity(rng), 96) == 77).all()
