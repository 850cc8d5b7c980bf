"""From MediaPipe's mesh to the 68 points."""

import numpy as np

from livetrack.shape.similarity import Reference, Similarity, as_complex, as_points, procrustes_mean


def nearest_mesh(meshes: list[np.ndarray], centre: complex, reach: float) -> np.ndarray | None:
    """The mesh whose middle is nearest `centre`, if it is within `reach`."""
    distances = [abs(as_complex(mesh[:, :2]).mean() - centre) for mesh in meshes]
    return meshes[int(np.argmin(distances))] if meshes and min(distances) < reach else None


class MeshMap:
    """Each point's nearest vertex, and a ridge regression of what that leaves."""

    def __init__(self, meshes: np.ndarray, shapes: np.ndarray, ridge: float = 3e-5) -> None:
        flat = as_complex(meshes[..., :2])
        self._reference = Reference(procrustes_mean(flat))
        frames = [self._reference.onto(mesh) for mesh in flat]
        flat = np.array([frame.undo(mesh) for frame, mesh in zip(frames, flat, strict=True)])
        shapes = np.array([frame.undo(shape) for frame, shape in zip(frames, shapes, strict=True)])
        self.vertices = np.array(
            [np.abs(flat - point[:, None]).mean(axis=0).argmin() for point in shapes.T]
        )
        X = np.array([self._features(mesh)[1] for mesh in meshes])
        Y = as_points(shapes - flat[:, self.vertices]).reshape(len(X), -1)
        self._x_mean, self._y_mean = X.mean(axis=0), Y.mean(axis=0)
        X -= self._x_mean
        self._weights = np.linalg.solve(X.T @ X + ridge * len(X) * np.eye(X.shape[1]), X.T @ Y)

    def _features(self, mesh: np.ndarray) -> tuple[Similarity, np.ndarray]:
        flat = as_complex(mesh[:, :2])
        frame = self._reference.onto(flat)
        depth = (mesh[:, 2] - mesh[:, 2].mean()) / abs(frame.linear)
        return frame, np.concatenate([as_points(frame.undo(flat)).ravel(), depth])

    def nearest(self, mesh: np.ndarray) -> np.ndarray:
        return as_complex(mesh[self.vertices, :2])

    def regressed(self, mesh: np.ndarray) -> np.ndarray:
        frame, features = self._features(mesh)
        correction = (features - self._x_mean) @ self._weights + self._y_mean
        return self.nearest(mesh) + frame.linear * as_complex(correction.reshape(-1, 2))
