import numpy as np
import pytest

import livetrack
from livetrack.arca.solver import autoregressive_precision
from livetrack.arca.window import PHI, Window


def paper_precision(frames, phi):
    """Equation 2, written out."""
    L = (1 + phi**2) * np.eye(frames) - phi * (np.eye(frames, k=1) + np.eye(frames, k=-1))
    L[0, 0] = L[-1, -1] = 1
    return L


def cost(X, U, V, smoothness, L):
    return np.sum((X - U @ V) ** 2) + smoothness * np.trace(V @ L @ V.T)


def alternate(X, components, smoothness, L, rng):
    """Equations 10 and 12, the latter with its sign put right."""
    V = rng.normal(size=(components, X.shape[1]))
    smoother = np.linalg.inv(np.eye(len(L)) + smoothness * L)
    for _ in range(3000):
        R, _, Mt = np.linalg.svd(X @ V.T, full_matrices=False)
        U = R @ Mt
        V = U.T @ X @ smoother
    return U, V


def drifting(rng, pixels, frames):
    return rng.normal(size=(pixels, 5)) @ rng.normal(size=(5, frames)).cumsum(axis=1) + rng.normal(
        size=(pixels, frames)
    )


@pytest.mark.parametrize("seed", range(8))
def test_closed_form_matches_the_papers_alternation(seed):
    rng = np.random.default_rng(seed)
    frames, components = rng.integers(8, 30), rng.integers(1, 5)
    smoothness, phi = rng.uniform(0, 20), rng.uniform(0, 0.95)
    X, L = drifting(rng, rng.integers(6, 36), frames), paper_precision(frames, phi)
    fit = livetrack.fit_arca(X, components, smoothness, phi)
    U, V = alternate(X, components, smoothness, L, rng)
    np.testing.assert_allclose(fit.U.T @ fit.U, np.eye(components), atol=1e-8)
    np.testing.assert_allclose(fit.U @ fit.V, U @ V, atol=1e-4)
    assert fit.cost == pytest.approx(cost(X, U, V, smoothness, L))


def test_the_slowest_component_is_the_slow_signal():
    rng = np.random.default_rng(0)
    t = np.arange(200)
    slow, fast = np.sin(t / 30), 3 * np.sin(t * 1.5)
    X = np.linalg.qr(rng.normal(size=(50, 2)))[0] @ [slow, fast] + rng.normal(0, 0.01, (50, 200))
    fit = livetrack.fit_arca(X, components=4)
    assert abs(np.corrcoef(fit.V[fit.slowness.argmin()], slow)[0, 1]) > 0.99


def test_components_beyond_the_rank_are_left_out():
    X = np.random.default_rng(0).normal(size=(40, 6))
    fit = livetrack.fit_arca(X - X.mean(axis=1, keepdims=True))
    np.testing.assert_allclose(fit.U.T @ fit.U, np.eye(5), atol=1e-8)
    assert livetrack.fit_arca(np.zeros((40, 6))).U.shape == (40, 0)


@pytest.mark.parametrize(
    ("X", "options", "cause"),
    [
        (np.ones(4), {}, "matrix"),
        (np.full((3, 3), np.nan), {}, "NaN"),
        (np.eye(3), {"components": 0}, "components"),
        (np.eye(3), {"phi": 1}, "phi"),
    ],
)
def test_bad_input_is_named(X, options, cause):
    with pytest.raises(ValueError, match=cause):
        livetrack.fit_arca(X, **options)


def test_uneven_links_are_the_precision_of_an_unevenly_sampled_process():
    times = np.random.default_rng(0).uniform(0.5, 4, 7).cumsum()
    covariance = 0.9 ** np.abs(times - times[:, None]) / (1 - 0.9**2)
    precision = autoregressive_precision(0.9 ** np.diff(times), 0.9)
    np.testing.assert_allclose(precision.dense() @ covariance, np.eye(7), atol=1e-10)


def test_a_window_that_has_wrapped_fits_its_last_frames_in_order():
    X = drifting(np.random.default_rng(0), 80, 37)
    window = Window(80, recent=16, keys=0, smoothness=3)
    for number, frame in enumerate(X.T):
        window.push(frame, number / 30)
    basis, V, _ = window.fit(np.zeros(80), 3)
    whole = livetrack.fit_arca(X[:, -16:], 3, 3, PHI)
    np.testing.assert_allclose(basis.T @ V, whole.U @ whole.V, atol=1e-3)


def test_key_frames_remember_what_has_left_the_window():
    rng = np.random.default_rng(0)
    window, rare = Window(50, recent=8, keys=4, smoothness=2), np.eye(50)[7]
    for number in range(200):
        window.push(rng.normal(0, 0.05, 50) + 5 * rare * (number == 41), number / 30)
        if number % 4 == 0:
            basis = window.fit(np.zeros(50), 1)[0]
    assert abs(basis[0] @ rare) > 0.99
