"""Chooses the graph's alpha, and its weight against texture, on the held-out faces."""

from itertools import product

import numpy as np
import torch

from livetrack.detector.graph import Graph
from livetrack.shape.similarity import as_complex
from tools import data
from tools.training import degrade, faces
from tools.training.landmark_loss import cut
from tools.training.networks import Student

ALPHAS = (0.1, 0.3, 0.5, 0.7, 0.9)
WEIGHTS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8)


def choose_graph_weights(network: Student, covariance: np.ndarray) -> tuple[float, float]:
    """Each face is seen as it is, and partly covered."""
    rng, clutter, reference = np.random.default_rng(0), degrade.Clutter(), faces.reference()
    cases = []
    for example in faces.annotated(held_out=True):
        frame = reference.onto(example.shape)
        crop, truth = cut(example.image, frame, faces.CROP), frame.undo(example.shape)
        crops = np.array([crop, clutter.cover(crop, rng.choice(truth), 40, rng)[0]], "f4")
        for found in network(torch.from_numpy(crops))[0].numpy():
            shape = as_complex(found[:, :2])
            pose = reference.onto(shape)
            cases.append(
                (pose.undo(shape) - reference.shape, np.exp(-2 * found[:, 2]), pose.undo(truth))
            )

    def error(settings: tuple[float, float]) -> float:
        graph = Graph(reference, covariance, *settings)
        return sum(
            float(data.error(reference.shape + graph.reconcile(d, w), truth))
            for d, w, truth in cases
        )

    return min(product(ALPHAS, WEIGHTS), key=error)
