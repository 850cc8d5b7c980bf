"""More points from fewer, by a model's graph alone."""

import numpy as np
from numpy.typing import ArrayLike

from livetrack.detector.dense import DenseGraph, MeshGraph
from livetrack.detector.model import Model, ModelPath, load_model
from livetrack.errors import ModelError
from livetrack.shape.similarity import as_complex, as_points
from livetrack.tracking.threads import one_blas_thread


def densify(landmarks: ArrayLike, model: ModelPath | None = None) -> np.ndarray:
    """Infer every point that a model's graph knows.

    Parameters
    ----------
    landmarks : (points, 2) array, in pixels
        A row for each point that the model detects, or for each that its graph knows. Rows of NaN
        are inferred too, and the others come back as they are.
    model : path, optional
        A model file. The default is the shipped face model.

    Returns
    -------
    points : (all points, 2) float32 array, in pixels
    """
    loaded, points = load_model(model), np.asarray(landmarks, dtype=float)
    graph = _graph_of(loaded)
    counts = sorted({len(loaded.detected), len(graph.mean)})
    if points.shape not in [(count, 2) for count in counts]:
        expected = " or ".join(f"({count}, 2)" for count in counts)
        raise ValueError(f"landmarks must have the shape {expected}, not {points.shape}")
    indices = np.arange(len(points)) if len(points) == len(graph.mean) else loaded.detected
    known = np.isfinite(points).all(axis=1)
    if len(np.unique(points[known], axis=0)) < 2:
        raise ValueError("at least two different landmarks must be known")
    with one_blas_thread:
        return as_points(graph.complete(indices[known], as_complex(points[known]))).astype("f4")


def check_dense(model: Model) -> None:
    """Raise ModelError if the model has no further points to infer."""
    if len(_graph_of(model).mean) == len(model.detected):
        raise ModelError(
            f"this model detects all {len(model.detected)} points that its graph knows; for one "
            "that infers more, train with `--every 2`"
        )


def check_mesh(model: Model) -> MeshGraph:
    """The graph of the model's mesh, or an error that says why it has none."""
    if model.mesh is None:
        raise ModelError("this model has no mesh: only the shipped face model sees in 3D")
    return model.mesh


def densified(model: Model, shape: np.ndarray, visible: np.ndarray) -> tuple[np.ndarray, ...]:
    """The dense shape and its visibility: each point takes that of the nearest detected one."""
    dense = _graph_of(model).complete(model.detected, shape)
    return dense, visible[np.abs(dense[:, None] - shape).argmin(axis=1)]


def _graph_of(model: Model) -> DenseGraph:
    if model.dense is None:
        raise ModelError("this model has no dense graph")
    return model.dense
