"""ARCA in closed form: minimise |X - UV|^2 + lambda tr(V L V') subject to U'U = I."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

_RANK_TOLERANCE = 1e-11


@dataclass(frozen=True, eq=False)
class ArcaFit:
    """X = UV, for K components of F pixels in N frames."""

    U: np.ndarray
    """(F, K) orthonormal basis images, strongest first."""
    V: np.ndarray
    """(K, N) smooth time courses."""
    slowness: np.ndarray
    """(K,) v'Lv / v'v: the smallest is the slowest."""
    cost: float
    """The value that was minimised, in the square of X's unit."""


class Precision(NamedTuple):
    """L of equation 2, which is tridiagonal."""

    diagonal: np.ndarray
    beside: np.ndarray

    def dense(self) -> np.ndarray:
        """(N, N)."""
        matrix, step = np.diag(self.diagonal), len(self.diagonal) + 1
        matrix.flat[1::step] = matrix.flat[step - 1 :: step] = self.beside
        return matrix

    def roughness(self, V: np.ndarray) -> np.ndarray:
        """v'Lv for each row."""
        return (V * V) @ self.diagonal + 2 * (V[:, 1:] * V[:, :-1]) @ self.beside

    def slowness(self, V: np.ndarray) -> np.ndarray:
        """v'Lv / v'v for each row. The paper's bare v'Lv would favour the weakest."""
        return self.roughness(V) / np.maximum((V * V).sum(axis=1), 1e-30)


def autoregressive_precision(links: np.ndarray, phi: float) -> Precision:
    """`links[i]` is the correlation of frames i and i + 1.

    The paper's has every link equal to `phi`. A link of 0 starts a new, independent run.
    """
    ratio = (1 - phi**2) / (1 - links**2)
    diagonal = np.append(1 - phi**2, ratio)
    diagonal[:-1] += ratio * links**2
    return Precision(diagonal, -ratio * links)


def strongest(
    gram: np.ndarray, precision: Precision, smoothness: float, components: int
) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenpairs (w, W) of X'X W = w (I + lambda L) W, with W'(I + lambda L)W = I.

    Then U = X W / sqrt(w), and V = U'X (I + lambda L)^-1 = sqrt(w) W'.
    """
    metric = smoothness * precision.dense()
    metric.flat[:: len(metric) + 1] += 1
    whitening = np.linalg.inv(np.linalg.cholesky(metric))
    values, vectors = np.linalg.eigh(whitening @ gram @ whitening.T)
    return values[::-1][:components], whitening.T @ vectors[:, ::-1][:, :components]


def solve(X: np.ndarray, precision: Precision, smoothness: float, components: int) -> ArcaFit:
    """By the smaller of two eigenproblems, so a long clip costs in proportion to its length."""
    entries = X.ravel("K")
    if not np.isfinite(total := np.vdot(entries, entries)):
        raise ValueError("X holds NaN or infinity")
    if X.shape[1] <= len(X):
        values, W = _significant(*strongest(X.T @ X, precision, smoothness, components))
        U, V = X @ (W / np.sqrt(values)), (W * np.sqrt(values)).T
    else:
        from scipy.linalg import solveh_banded  # it would add a third to every command's start

        # U holds the leading eigenvectors of X (I + lambda L)^-1 X'
        bands = smoothness * np.array([np.append(0, precision.beside), precision.diagonal])
        bands[1] += 1
        smoothed = solveh_banded(bands, X.T, check_finite=False)
        values, U = np.linalg.eigh(X @ smoothed)
        values, U = _significant(values[::-1][:components], U[:, ::-1][:, :components])
        V = (smoothed @ U).T
    return ArcaFit(U, V, precision.slowness(V), float(total - values.sum()))


def _significant(values: np.ndarray, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    real = values > _RANK_TOLERANCE * values[0]
    return values[real], vectors[:, real]


def check_settings(components: int, smoothness: float, phi: float) -> None:
    """Raise ValueError for settings that have no solution."""
    if components < 1 or not 0 <= smoothness < np.inf or not -1 < phi < 1:
        raise ValueError("components must be at least 1, smoothness at least 0, and |phi| below 1")


def fit_arca(
    X: ArrayLike, components: int = 30, smoothness: float = 10.0, phi: float = 0.9
) -> ArcaFit:
    """Fit smooth components: minimise |X - UV|^2 + lambda tr(V L V') subject to U'U = I.

    Parameters
    ----------
    X : (F, N) array
        Pixels by frames. It is used as given, so centre it first.
    components : int
        K at most. There are fewer if the rank is lower.
    smoothness : float
        Lambda, the weight of slowness.
    phi : float
        The prior's correlation between one frame and the next.

    Returns
    -------
    fit : ArcaFit
    """
    X = np.asarray(X, dtype=np.float64)
    if X.ndim != 2 or X.size == 0:
        raise ValueError(f"X must be a matrix of pixels by frames, not of shape {X.shape}")
    check_settings(components, smoothness, phi)
    precision = autoregressive_precision(np.full(X.shape[1] - 1, phi), phi)
    return solve(X, precision, smoothness, components)
