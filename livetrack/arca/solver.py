"""ARCA in closed form: minimise |X - UV|^2 + lambda tr(V L V') subject to U'U = I."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack

_RANK_TOLERANCE = 1e-11


@dataclass(frozen=True, eq=False)
class ArcaFit:
    U: np.ndarray
    """(F, K) orthonormal basis images, strongest first."""
    V: np.ndarray
    """(K, N) smooth time courses."""
    slowness: np.ndarray
    """(K,) v'Lv / v'v: the smallest is the slowest."""
    cost: float


def autoregressive_precision(links: np.ndarray, phi: float) -> np.ndarray:
    """L of equation 2, where `links[i]` is the correlation of frames i and i + 1.

    The paper's has every link equal to `phi`. A link of 0 starts a new, independent run.
    """
    ratio = (1 - phi**2) / (1 - links**2)
    diagonal = np.append(1 - phi**2, ratio)
    diagonal[:-1] += ratio * links**2
    precision = np.diag(diagonal)
    precision.flat[1 :: len(diagonal) + 1] = precision.flat[len(diagonal) :: len(diagonal) + 1] = (
        -ratio * links
    )
    return precision


def strongest(
    gram: np.ndarray, precision: np.ndarray, smoothness: float, components: int
) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenpairs (w, W) of X'X W = w (I + lambda L) W, with W'(I + lambda L)W = I.

    Then U = X W / sqrt(w), and V = U'X (I + lambda L)^-1 = sqrt(w) W'.
    """
    metric = smoothness * precision
    metric.flat[:: len(metric) + 1] += 1
    values, vectors, _ = lapack.dsygvd(gram, metric)
    return values[::-1][:components], vectors[:, ::-1][:, :components]


def slowness_of(V: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """v'Lv / v'v for each row. The paper's bare v'Lv would favour the weakest."""
    return ((V @ precision) * V).sum(axis=1) / np.maximum((V * V).sum(axis=1), 1e-30)


def fit_arca(
    X: ArrayLike, components: int = 30, smoothness: float = 10.0, phi: float = 0.9
) -> ArcaFit:
    """Fit X (F pixels by N frames, used as given: centre it first) with smooth components.

    There are fewer than `components` if the rank of X is lower.
    """
    X = np.asarray(X, dtype=np.float64)
    if X.ndim != 2 or X.size == 0:
        raise ValueError(f"X must be a matrix of pixels by frames, not of shape {X.shape}")
    if components < 1 or not 0 <= smoothness < np.inf or not -1 < phi < 1:
        raise ValueError("components must be at least 1, smoothness at least 0, and |phi| below 1")
    with np.errstate(invalid="ignore", over="ignore"):
        gram = X.T @ X
    if not np.isfinite(gram).all():
        raise ValueError("X holds NaN or infinity")
    precision = autoregressive_precision(np.full(X.shape[1] - 1, phi), phi)
    values, vectors = strongest(gram, precision, smoothness, components)
    real = values > _RANK_TOLERANCE * values[0]
    roots, vectors = np.sqrt(values[real]), vectors[:, real]
    V = (vectors * roots).T
    cost = float(gram.trace() - values[real].sum())
    return ArcaFit(X @ (vectors / roots), V, slowness_of(V, precision), cost)
