"""Densification, section 5.4 of the graph paper: points placed by the graph alone."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from livetrack.limits import MAX_ANNOTATED
from livetrack.shape.similarity import Reference, Similarity, as_complex, as_points

_NOISE = 0.1  # crop pixels: how far a known point may lie from where the modes can put it
_MODES = 150
_SMOOTH = 0.3  # square crop pixels of smooth bending that a few dozen shapes do not show


class DenseGraph:
    """The global term (1), as a mean and the (k, points) complex modes of its covariance."""

    def __init__(self, mean: np.ndarray, modes: np.ndarray) -> None:
        if len(mean) > MAX_ANNOTATED or len(modes) > _MODES:
            raise ValueError("the dense graph is larger than any that livetrack makes")
        self.mean, self.modes = mean, modes
        # The modes that were left out are each nearly as large as the last.
        self._noise = _NOISE**2 + 0.3 * float(np.linalg.norm(modes[-1])) ** 2

    def complete(self, known: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Every point, given the complex `points` at the indices `known`, which are kept."""
        similarity = Reference(self.mean[known]).onto(points)
        centred, one = self.mean - self.mean.mean(), np.ones(len(self.mean))
        modes = np.vstack([self.modes, centred, 1j * centred, 50 * one, 50j * one])
        seen = as_points(modes[:, known]).reshape(len(modes), -1)
        deviations = as_points(similarity.undo(points) - self.mean[known]).ravel()
        # (6) for all the unknown points at once: the mean of the Gaussian conditional
        amounts = np.linalg.solve(
            seen @ seen.T + self._noise * np.eye(len(seen)), seen @ deviations
        )
        shape = similarity.apply(self.mean + amounts @ modes)
        shape[known] = points
        return shape


class MeshGraph:
    """The same in 3D: a face's mesh, from the points that the detectors measure."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._mean, self._modes = arrays["dense_mean"], arrays["dense_modes"]
        self._measured, self._vertices = arrays["detected"], arrays["mesh"]
        self._anchors = arrays["mesh_anchors"].reshape(self._vertices.shape)
        if not np.isfinite(
            self._mean[self._measured][self._anchors] + self._mean[self._vertices]
        ).all():
            raise ValueError("the mesh is unsound")

    def __len__(self) -> int:
        return len(self._vertices)

    @cached_property
    def _maps(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Few programs ask for the mesh, so this waits until one does."""
        modes = self._modes.astype(np.float32)
        seen = modes[:, self._measured].reshape(len(modes), -1)
        # (6) for all the unknown points at once: the mean of the Gaussian conditional
        amounts = np.linalg.solve(seen @ seen.T + _NOISE**2 * np.eye(len(seen), dtype="f4"), seen)
        # Each vertex hangs from a measured point, so what the modes miss there is not lost.
        anchors = self._measured[self._anchors]
        offsets = (modes[:, self._vertices] - modes[:, anchors]).reshape(len(modes), -1)
        return amounts, offsets, self._mean[self._vertices] - self._mean[anchors]

    def complete(
        self, points: np.ndarray, depths: np.ndarray, similarity: Similarity
    ) -> np.ndarray:
        """float32 (vertices, 3) in the picture, with a mean depth of 0.

        The complex `points` and their `depths` lie on the reference, which `similarity` places.
        """
        amounts, offsets, usual = self._maps
        seen = np.column_stack([as_points(points), depths]).astype(np.float32)
        moves = amounts.dot((seen - self._mean[self._measured]).ravel()).dot(offsets)
        mesh = seen[self._anchors] + usual + moves.reshape(-1, 3)
        mesh[:, :2] = as_points(similarity.apply(as_complex(mesh[:, :2])))
        mesh[:, 2] = abs(similarity.linear) * (mesh[:, 2] - mesh[:, 2].mean())
        return mesh


def covariance_of(reference: Reference, shapes: np.ndarray) -> np.ndarray:
    """That of (n, points) complex shapes laid on the reference, in the order x0, y0, x1, ..."""
    mean = reference.shape
    deviations = as_points(np.array([reference.normalise(shape) for shape in shapes]) - mean)
    deviations = deviations.reshape(len(shapes), -1)
    smooth = np.exp(-0.5 * (np.abs(mean - mean[:, None]) / (0.5 * mean.std())) ** 2)
    return deviations.T @ deviations / len(shapes) + _SMOOTH * np.kron(smooth, np.eye(2))


def fit_dense_graph(reference: Reference, shapes: np.ndarray) -> DenseGraph:
    """That of (n, points) complex shapes."""
    variances, vectors = np.linalg.eigh(covariance_of(reference, shapes))
    modes = (vectors * np.sqrt(variances.clip(0))).T[::-1][:_MODES]
    modes = as_complex(modes.reshape(len(modes), -1, 2))
    return DenseGraph(reference.shape, modes.astype(np.complex64))
