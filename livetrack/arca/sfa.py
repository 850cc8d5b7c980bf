"""The paper's baselines: slow feature analysis, and its orthogonal form."""

import numpy as np


def sfa(X: np.ndarray, links: np.ndarray, components: int) -> np.ndarray:
    """(K, N) features of centred X: equation 16. `links` is 0 across a gap.

    With more pixels than frames any curve at all could be made, so X is first reduced by PCA.
    """
    values, vectors = np.linalg.eigh(X @ X.T)
    kept = np.flatnonzero(values > 1e-9 * values[-1])[-components:]
    white = (vectors[:, kept] / np.sqrt(values[kept])).T @ X
    # min tr(U' dX dX' U) subject to U'XX'U = I
    return np.linalg.eigh(_change_covariance(white, links))[1].T @ white


def orthogonal_sfa(
    X: np.ndarray, links: np.ndarray, components: int, smoothness: float
) -> np.ndarray:
    """The same by equation 18."""
    # min tr(U' (lambda dX dX' - XX') U) subject to U'U = I
    values, vectors = np.linalg.eigh(smoothness * _change_covariance(X, links) - X @ X.T)
    nonzero = np.abs(values) > 1e-9 * np.abs(values).max()
    return vectors[:, nonzero][:, :components].T @ X


def _change_covariance(X: np.ndarray, links: np.ndarray) -> np.ndarray:
    changes = np.diff(X, axis=1)
    changes[:, links == 0] = 0
    return changes @ changes.T
