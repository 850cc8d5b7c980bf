"""What annotated shapes show: their mean in a crop, their missing points, and the odd ones out."""

import numpy as np

from livetrack.detector.dense import fit_dense_graph
from livetrack.detector.model import load_model
from livetrack.shape import ibug
from livetrack.shape.similarity import Reference, as_complex, as_points, procrustes_mean
from livetrack.training.regression import ridge
from livetrack.training.views import CROP, MIDDLE

_FILL = 0.7  # of the crop, that the shapes span between them
_FACE_LIKE = 0.2  # Procrustes distance
_ODD, _LEAST_ODD = 5.0, 0.6  # times the usual gap; of the shape's radius
_NEIGHBOURS = 8


def mean_in_crop(shapes: np.ndarray) -> Reference:
    """The mean of (n, points) complex shapes, as large as leaves them all room in a crop."""
    mean = Reference(procrustes_mean(shapes))
    points = as_points(np.array([mean.normalise(shape) for shape in shapes])).reshape(-1, 2)
    low, high = np.quantile(points, [0.002, 0.998], axis=0)
    scale = _FILL * CROP / (high - low).max()
    return Reference((mean.shape - complex(*(low + high)) / 2) * scale + MIDDLE)


def face_reference(mean: Reference) -> Reference | None:
    """The shipped model's mean shape, if these shapes are faces in the same markup."""
    if len(mean.shape) != ibug.POINTS:
        return None
    face = Reference(load_model(None).reference.shape)
    distance = np.linalg.norm(face.normalise(mean.shape) - face.shape) / face.norm
    return face if distance < _FACE_LIKE else None


def completed(shapes: np.ndarray) -> np.ndarray:
    """With each NaN placed by the graph of the others: expectation and maximisation in turn."""
    known = np.isfinite(shapes)
    if known.all():
        return shapes
    # The first guess grows from the fullest shape, which may itself lack some points.
    mean = shapes[known.sum(axis=1).argmax()]
    for _ in range(3):
        laid = [_laid_on(mean, shape) for shape in shapes]
        counts = np.isfinite(laid).sum(axis=0)
        mean = np.nansum(laid, axis=0) / np.where(counts, counts, np.nan)
    mean = np.where(np.isfinite(mean), mean, np.nanmean(mean))
    filled = np.where(
        known,
        shapes,
        [Reference(mean[k]).onto(s[k]).apply(mean) for s, k in zip(shapes, known, strict=True)],
    )
    folds = np.arange(len(shapes)) % 5
    for fold in np.tile(np.unique(folds), 2):
        # A shape must not be in the graph that places its points, or they would stay as they are.
        graph = fit_dense_graph(mean_in_crop(filled), filled[folds != fold])
        for row in np.flatnonzero((folds == fold) & ~known.all(axis=1)):
            filled[row] = graph.complete(np.flatnonzero(known[row]), shapes[row, known[row]])
    return filled


def _laid_on(mean: np.ndarray, shape: np.ndarray) -> np.ndarray:
    shared = np.isfinite(mean + shape)
    if shared.sum() < 2:
        return np.full_like(shape, np.nan)
    return Reference(mean[shared]).onto(shape[shared]).undo(shape)


def odd_ones(shapes: np.ndarray) -> list[tuple[int, int]]:
    """Each shape that is far from all the others, and its furthest point."""
    centred = shapes - shapes.mean(axis=1, keepdims=True)
    units = (centred / centred.std(axis=1, keepdims=True)).astype(np.complex64)
    gaps = []
    for number, unit in enumerate(units):
        products = units.conj() @ unit / len(unit)
        likeness = np.abs(products)
        likeness[number] = -1
        nearest = np.argsort(-likeness)[: min(_NEIGHBOURS, len(units) - 1)]
        # What is left by the best blend of the shapes that are most like it
        laid = products[nearest, None] * units[nearest]
        left = ridge(
            as_points(laid - laid[0]).reshape(len(laid), -1).T,
            as_points(unit - laid[0]).reshape(-1, 1),
            1e-4,
        )[1]
        gaps.append(np.abs(as_complex(left.reshape(-1, 2))))
    worst = np.max(gaps, axis=1)
    limit = max(_ODD * np.median(worst), _LEAST_ODD)
    return [(int(number), int(gaps[number].argmax())) for number in np.flatnonzero(worst > limit)]
