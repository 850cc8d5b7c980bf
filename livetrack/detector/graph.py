"""The probabilistic graph over landmark positions: equations 1, 2 and 6 of the graph paper."""

import copy

import cv2
import numpy as np

from livetrack.shape.similarity import Reference, as_points

_RIDGE = 0.02  # of the mean variance: the covariance of a few thousand shapes is nearly singular
_IDENTITY = np.eye(2)


class Graph:
    """P(X) as one quadratic form, exp(-(x - m)' Q (x - m) / 2), for a shape laid on the reference.

    `covariance` is that of such shapes' coordinates (x0, y0, x1, ...). `alpha` shares the weight
    between the global term and the pairs, and `weight` sets shape against texture.
    """

    def __init__(
        self, reference: Reference, covariance: np.ndarray, alpha: float, weight: float
    ) -> None:
        self.reference = reference
        covariance = covariance + _RIDGE * covariance.diagonal().mean() * np.eye(len(covariance))
        self.precision = weight * (
            alpha * _global_precision(reference, covariance)
            + (1 - alpha) * _pairwise_precision(covariance)
        )
        points = np.arange(len(reference.shape))
        self.blocks = self.precision.reshape(len(points), 2, -1, 2)[points, :, points]  # A in (6)
        # (6): x_k = A^-1 b, the shift from the mean being -A^-1 sum_{j != k} Q_kj (x_j - m_j)
        pull = -np.linalg.inv(self.blocks) @ self.precision.reshape(len(points), 2, -1)
        self.predictor = pull + np.eye(2 * len(points)).reshape(pull.shape)

    def weighted(self, factor: float) -> "Graph":
        """The same graph, with its weight against texture multiplied."""
        graph = copy.copy(self)
        graph.precision, graph.blocks = factor * self.precision, factor * self.blocks
        return graph

    def energy(self, deviations: np.ndarray) -> np.ndarray:
        """-log P, up to a constant, of (..., 2 * points) deviations from the mean."""
        return 0.5 * ((deviations @ self.precision) * deviations).sum(axis=-1)

    def reconcile(self, deviations: np.ndarray, precisions: np.ndarray) -> np.ndarray:
        """The most likely complex deviations, given each as seen with that precision.

        A precision is a number or a 2x2 matrix. Points with none are placed by the others: (6) for
        all of them at once. Those with an infinite one stay where they are, and cost no time.
        """
        free = np.flatnonzero(np.isfinite(precisions.reshape(len(deviations), -1)[:, 0]))
        if not len(free):
            return deviations
        weights = (
            precisions[free] if precisions.ndim == 3 else precisions[free, None, None] * _IDENTITY
        )
        coordinates = (2 * free[:, None] + (0, 1)).ravel()
        rows = self.precision.take(coordinates, axis=0)
        system, own = rows.take(coordinates, axis=1), np.arange(len(free))
        system.reshape(len(free), 2, -1, 2)[own, :, own] += weights + 1e-6 * _IDENTITY
        # x = d + s, where (Q + W) s = -Q d
        pull = rows.dot(as_points(deviations).ravel())[:, None]
        steps = cv2.solve(system, pull, None, cv2.DECOMP_CHOLESKY)[1].ravel()
        reconciled = deviations.copy()
        reconciled[free] -= steps.view(complex)
        return reconciled


def _global_precision(reference: Reference, covariance: np.ndarray) -> np.ndarray:
    # (1): beta = exp(-(X - mu)' Lambda (X - mu) / 2), blind to position, size and roll
    rigid = reference.rigid_basis()
    projection = np.eye(len(covariance)) - rigid @ rigid.T
    return projection @ np.linalg.inv(covariance) @ projection


def _pairwise_precision(covariance: np.ndarray) -> np.ndarray:
    count = len(covariance) // 2
    points = np.arange(count)
    cross = covariance.reshape(count, 2, count, 2).transpose(0, 2, 1, 3)
    own = cross[points, points]
    # Sigma_ij = cov(x_i - x_j)
    sigma = own[:, None] + own - cross - cross.transpose(1, 0, 2, 3)
    sigma[points, points] = np.eye(2)
    # w_ij = 1 / |Sigma_ij|_F, normalised over j and made symmetric
    weights = (1 - np.eye(count)) / np.linalg.norm(sigma, axis=(2, 3))
    weights /= weights.sum(axis=1, keepdims=True)
    # (2): Phi_ij = exp(-w_ij (Delta_ij - mu_ij)' Sigma_ij^-1 (Delta_ij - mu_ij) / 2)
    blocks = -((weights + weights.T) / 2)[..., None, None] * np.linalg.inv(sigma)
    blocks[points, points] = -blocks.sum(axis=1)
    return blocks.transpose(0, 2, 1, 3).reshape(2 * count, 2 * count)
