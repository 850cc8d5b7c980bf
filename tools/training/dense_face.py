"""The shipped model's dense graph: 300-W's 68 points, then 468 that are model-labelled."""

from typing import Any

import numpy as np

from livetrack.detector.dense import fit_dense_graph
from livetrack.shape import ibug
from livetrack.shape.similarity import Reference, as_complex
from tools.benchmark.common import labelled_meshes, mesh_map
from tools.data import error

_AGREED = 6.0  # % of the eye distance, between the mesh and the annotation


def arrays(reference: Reference) -> dict[str, Any]:
    meshes, annotations = labelled_meshes()
    agreed = error(np.array([mesh_map().regressed(mesh) for mesh in meshes]), annotations) < _AGREED
    shapes = np.hstack([annotations, as_complex(meshes[..., :2])])[agreed]
    mean = np.mean([reference.onto(s[: ibug.POINTS]).undo(s) for s in shapes], axis=0)
    graph = fit_dense_graph(Reference(mean), shapes)
    modes = graph.modes[:80]
    return {"dense_mean": mean, "dense_modes": modes, "detected": np.arange(ibug.POINTS)}
