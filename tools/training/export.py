"""Pack the trained networks and the statistics of faces into the shipped model file."""

from pathlib import Path
from typing import Any

import numpy as np

from livetrack.archive import write_archive
from livetrack.detector.model import FORMAT_VERSION, SHIPPED, Model
from livetrack.shape import ibug
from tools.training import (
    examples,
    graphs,
    markup,
    shape_models,
    train_eye,
    train_face,
    train_finder,
)
from tools.training.clutter import clutter
from tools.training.expression import Population, blendshapes_of, expression_arrays, seen_faces
from tools.training.graph_weights import graph_weight_arrays
from tools.training.identity import identity_arrays
from tools.training.networks import EYE_PITCH, Eye, Face, Finder, load_weights
from tools.training.photographs import CROP, photographs

KEPT = Path(__file__).with_name("weights")
_TEXTURE_SIDE = 36
_CALIBRATION = 400  # pictures
_SEED = 1000  # that no training uses


def network_arrays() -> dict[str, Any]:
    face = load_weights(Face(), train_face.WEIGHTS)
    eye = load_weights(Eye(), train_eye.WEIGHTS)
    finder = load_weights(Finder(), train_finder.WEIGHTS)
    faces = train_face.face_sampler(_SEED).batch(_CALIBRATION, negatives=0.03).pictures
    eyes = train_eye.eye_sampler(_SEED).batch(_CALIBRATION).pictures
    scenes = train_finder.scene_sampler(_SEED).batch(_CALIBRATION // 2)[0]
    return {
        "landmarks": graphs.face_graph(face, faces),
        "candidates": graphs.candidates_graph(face),
        "eyes": graphs.eye_graph(eye, eyes),
        "eye_points": graphs.EYE_READS,
        "eye_pitch": EYE_PITCH,
        "finder": graphs.finder_graph(finder, scenes),
        "finder_levels": graphs.FINDER_LEVELS,
    }


def shape_arrays() -> dict[str, Any]:
    """From the photographs' meshes, and as many renders for the poses and expressions they lack."""
    people = photographs()
    real = np.array([people.points(number) for number in people.sources.tolist()])
    faces = np.vstack([real, examples.mixture(0)[1][0].points[: len(real)]])
    faces = shape_models.on_reference(faces, people.reference, people.mirror)
    return (
        shape_models.graph_arrays(faces, people.reference)
        | {"mirror": people.mirror_of(markup.FACE_POINTS)}
        | shape_models.dense_arrays(faces)
        | shape_models.head_arrays(markup.with_ibug(people.mean, people.jaw), faces[::4])
    )


def keep_weights() -> None:
    """In half precision, so that the next training can go on from them."""
    KEPT.mkdir(exist_ok=True)
    for path in (train_face.WEIGHTS, train_eye.WEIGHTS, train_finder.WEIGHTS):
        with np.load(path) as weights:
            # A count of batches, or a normalisation's variance, may not fit in half precision.
            halved = {k: v.astype("f2") if v.ndim > 1 else v for k, v in weights.items()}
        write_archive(KEPT / path.name, halved)


def main() -> None:
    keep_weights()
    arrays = network_arrays() | shape_arrays()
    arrays |= {"version": FORMAT_VERSION, "kind": "network", "name": "face", "markup": ibug.MARKUP}
    arrays |= {"crop_size": CROP, "texture_side": _TEXTURE_SIDE, "alpha": 1.0, "weight": 1.0}
    model = Model(arrays)
    arrays |= graph_weight_arrays(model, train_face.face_sampler(_SEED).batch(500, negatives=0))
    real = examples.load(examples.REAL)
    arrays |= identity_arrays(model, photographs(), clutter())
    population = Population(seen_faces(model, real), blendshapes_of(photographs()))
    arrays |= expression_arrays(population)
    write_archive(SHIPPED, arrays)
    size = SHIPPED.stat().st_size / 1e6
    print(f"wrote {size:.2f} MB, with alpha {arrays['alpha']} and weight {arrays['weight']}")


if __name__ == "__main__":
    main()
