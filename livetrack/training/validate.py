"""Cross-validation: the graph's weights, and the error to expect."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from livetrack.detector.locate import Locator
from livetrack.detector.model import Model
from livetrack.shape.similarity import IDENTITY, as_complex
from livetrack.tracking.still import detect_with
from livetrack.training.local import Arrays
from livetrack.training.views import Example, Views

ALPHAS, WEIGHTS = (0.1, 0.3, 0.5, 0.7, 0.9, 0.98), (0.2, 0.4, 0.8, 1.6)
_VIEWS_PER_FOLD = 24
_ELSEWHERE = 0.5  # of the shape's radius: a fit this far off is of something else


class Fold(NamedTuple):
    arrays: Arrays
    held_out: Sequence[Example]


class Outcome(NamedTuple):
    """How a model that had not seen an example did on it."""

    example: Example
    found: np.ndarray | None

    @property
    def error(self) -> float:
        """In pixels of the example's image."""
        if self.found is None:
            return np.inf
        return float(np.abs(self.found - self.example.shape)[self.example.known].mean())


def graph_weights(folds: Sequence[Fold]) -> Arrays:
    """Alpha, then the weight of shape against texture, on views that are moved and covered."""
    cases = []
    for arrays, held_out in folds:
        model = Model(arrays)
        views = Views(held_out, model.reference, np.random.default_rng(1), held_out=True)
        seen = views.many(_VIEWS_PER_FOLD, misplaced=0.7)
        cases.append([(Locator(model).search(view.crop, IDENTITY), view.shape) for view in seen])

    @cache
    def error(alpha: float, weight: float) -> float:
        settings: Arrays = {"alpha": alpha, "weight": weight}
        locators = (Locator(Model(fold.arrays | settings)) for fold in folds)
        return sum(
            np.abs(locator.look_at(first.crop, locator.infer(first)).shape - truth).mean()
            for locator, seen in zip(locators, cases, strict=True)
            for first, truth in seen
        )

    alpha = min(ALPHAS, key=lambda alpha: error(alpha, folds[0].arrays["weight"]))
    return {"alpha": alpha, "weight": min(WEIGHTS, key=lambda weight: error(alpha, weight))}


def outcomes(folds: Sequence[Fold]) -> list[Outcome]:
    """`detect` on each held-out example, with no box."""
    results = []
    for arrays, held_out in folds:
        model = Model(arrays)
        for example in held_out:
            shapes = [as_complex(face.landmarks) for face in detect_with(model, example.image)]
            nearest = min(
                (Outcome(example, s) for s in shapes), key=lambda o: o.error, default=None
            )
            near = nearest and nearest.error < _ELSEWHERE * example.shape.std()
            results.append(nearest if nearest and near else Outcome(example, None))
    return results
