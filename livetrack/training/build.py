"""From examples to the arrays of a model file."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.spatial import Delaunay

from livetrack.detector.dense import covariance_of, fit_dense_graph
from livetrack.detector.expected_errors import CUES
from livetrack.detector.model import FORMAT_VERSION
from livetrack.errors import AnnotationError
from livetrack.shape import ibug
from livetrack.shape.head import shipped_head
from livetrack.shape.model import areas
from livetrack.shape.similarity import Reference, as_points
from livetrack.training.local import PASSES, Arrays, train_local_detectors
from livetrack.training.shapes import face_reference, mean_in_crop
from livetrack.training.templates import train_finder
from livetrack.training.views import CROP, Example, Views

STEPS = PASSES + 1
_TEXTURE_SIDE = 36
_THINNEST = 0.1  # crop pixels, RMS


def build(
    examples: Sequence[Example],
    detected: np.ndarray,
    view_count: int,
    advance: Callable[[], object],
) -> Arrays:
    """`detected` numbers the points that get local detectors. `advance` is called STEPS times.

    The weights and the threshold of presence are first guesses, for validation to replace.
    """
    rng = np.random.default_rng(0)
    shapes = np.array([example.shape for example in examples])
    whole = mean_in_crop(shapes)
    face = face_reference(whole) if len(detected) == shapes.shape[1] else None
    dense = fit_dense_graph(face or whole, shapes)
    reference = Reference(dense.mean[detected])
    examples = [example.reduced_to(detected) for example in examples]
    # A fold may hold no example that shows some point.
    unseen = ~np.any([example.visible for example in examples], axis=0)
    examples = [example._replace(visible=example.visible | unseen) for example in examples]
    views = Views(examples, reference, rng)
    arrays: Arrays = {
        "version": FORMAT_VERSION,
        "kind": "klda",
        "name": "face" if face else "object",
        "markup": ibug.MARKUP if face else "",
        "crop_size": CROP,
        "texture_side": _TEXTURE_SIDE,
        "mean": reference.shape,
        "covariance": covariance_of(reference, shapes[:, detected]),
        "triangles": _triangles(reference.shape),
        "alpha": 0.7,
        "weight": 0.4,
        "presence_threshold": 0.0,
        "error_weights": np.zeros(CUES),
        "dense_mean": as_points(dense.mean),
        "dense_modes": as_points(dense.modes),
        "detected": detected,
    }
    if face:
        arrays |= shipped_head()
    arrays |= train_finder(examples, views, reference, rng)
    advance()
    return arrays | train_local_detectors(views, view_count, reference.shape, rng, advance)


def _triangles(mean: np.ndarray) -> np.ndarray:
    """Without the slivers of points that coincide, as where an outline closes, or lie in line."""
    if np.linalg.svd(as_points(mean - mean.mean()))[1][1] < _THINNEST * len(mean) ** 0.5:
        raise AnnotationError("the points lie on one line: mark some on each side of the object")
    triangles = Delaunay(as_points(mean)).simplices
    return triangles[areas(mean, triangles) > 1e-3]
