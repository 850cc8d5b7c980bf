"""More points from fewer, by a model's graph alone."""

import numpy as np
from numpy.typing import ArrayLike

from livetrack.detector.dense import DenseGraph
from livetrack.detector.model import Model, ModelPath, load_model
from livetrack.errors import ModelError
from livetrack.shape.similarity import as_complex, as_points
from livetrack.tracking.threads import one_blas_thread


def densify(landmarks: ArrayLike, model: ModelPath | None = None) -> np.ndarray:
    """Every point that the model's graph knows, as float32 (points, 2).

    `landmarks` has a row for each point that the model detects, or for each that its graph knows.
    Rows of NaN are inferred too, and the others come back as they are.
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
    if len(_graph_of(model).mean) == len(model.detected):
        raise ModelError(
            f"this model detects all {len(model.detected)} points that its graph knows; for one "
            "that infers more, train with `--every 2`"
        )


def densified(model: Model, shape: np.ndarray, visible: np.ndarray) -> tuple[np.ndarray, ...]:
    """The dense shape and its visibility: each point takes that of the nearest detected one."""
    dense = _graph_of(model).complete(model.detected, shape)
    return dense, visible[np.abs(dense[:, None] - shape).argmin(axis=1)]


def _graph_of(model: Model) -> DenseGraph:
    if model.dense is None:
        raise ModelError("this model has no dense graph")
    return model.dense
