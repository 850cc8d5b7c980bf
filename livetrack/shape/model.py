"""The statistical shape model."""

import numpy as np

from livetrack.shape.similarity import Reference, as_complex


def areas(shape: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """(triangles,): of (triangles, 3) indices into complex points."""
    a, b, c = shape[triangles].T
    return np.abs(((b - a).conj() * (c - a)).imag) / 2


class ShapeModel:
    """A mean shape, the covariance of shapes laid on it, and a triangulation."""

    def __init__(self, reference: Reference, covariance: np.ndarray, triangles: np.ndarray) -> None:
        mean = reference.shape
        counted = triangles.shape[1:] == (3,) and 0 < len(triangles) <= 2 * len(mean)
        if not (counted and (areas(mean, triangles) > 1e-6).all()):
            raise ValueError("the triangles do not cover the shape")
        self.reference = reference
        self.covariance = covariance
        self.triangles = triangles

    def basis(self, modes: int) -> tuple[np.ndarray, np.ndarray]:
        """(4 + modes, points) orthonormal complex moves, rigid first; and the modes' variances."""
        rigid = self.reference.rigid_basis()
        modes = min(modes, len(rigid) - 4)
        projection = np.eye(len(rigid)) - rigid @ rigid.T
        variances, vectors = np.linalg.eigh(projection @ self.covariance @ projection)
        columns = np.column_stack([rigid, vectors[:, ::-1][:, :modes]])
        return as_complex(columns.T.reshape(4 + modes, -1, 2)), variances[::-1][:modes]
