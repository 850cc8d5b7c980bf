"""Chooses the graph's alpha, and its weight against texture."""

from itertools import product

import numpy as np

from livetrack.detector.graph import Graph
from livetrack.detector.model import Model
from livetrack.shape.similarity import as_complex
from tools.training.crops import Crops

ALPHAS = (0.3, 0.7, 0.9, 0.98)
WEIGHTS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8)


def graph_weight_arrays(model: Model, crops: Crops) -> dict[str, float]:
    """Those with the least error on crops of faces, some of them covered."""
    reference, count, cases = model.reference, model.landmarks, []
    measurements = model.detectors.measure(list(crops.pictures.astype(np.uint8)))
    for seen, truth in zip(measurements, as_complex(crops.points[:, :count, :2]), strict=True):
        similarity = reference.onto(seen.points[:count])
        shapes = similarity.undo(np.array([seen.points[:count], truth])) - reference.shape
        cases.append((*shapes, seen.errors[:count] ** -2))

    def error(settings: tuple[float, float]) -> float:
        graph = Graph(reference, model.shape.covariance, *settings)
        return sum(np.abs(graph.reconcile(found, w) - truth).mean() for found, truth, w in cases)

    return dict(zip(("alpha", "weight"), min(product(ALPHAS, WEIGHTS), key=error), strict=True))
