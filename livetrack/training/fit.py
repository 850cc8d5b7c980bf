"""The whole of training: cross-validation, then the model of all the examples."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from livetrack.annotations.folder import MIN_POINTS
from livetrack.errors import AnnotationError
from livetrack.limits import MAX_POINTS
from livetrack.training import build, calibrate, validate
from livetrack.training.local import Arrays
from livetrack.training.validate import Fold, Outcome
from livetrack.training.views import Example

FOLDS = 3
STEPS = (FOLDS + 1) * build.STEPS + 3
_LEAST_VIEWS, _VIEWS_EACH = 1000, 6
_MOST_PATCHES = 450_000  # views x points, which bounds the memory
_FOLD_SHARE = 0.4  # of the views
_MOST_HELD_OUT = 40  # in a fold


class Trained(NamedTuple):
    arrays: Arrays
    outcomes: list[Outcome]


def detected_points(annotated: int, every: int) -> np.ndarray:
    points = np.arange(0, annotated, every)
    if not MIN_POINTS <= len(points) <= MAX_POINTS:
        raise AnnotationError(
            f"{len(points)} of the {annotated} points would be detected, and it must be from "
            f"{MIN_POINTS} to {MAX_POINTS}: change --every"
        )
    return points


def train(
    examples: Sequence[Example],
    name: str,
    detected: np.ndarray,
    advance: Callable[[], object] = lambda: None,
) -> Trained:
    """`detected` numbers the points that get local detectors. `advance` is called STEPS times."""
    views = min(max(_LEAST_VIEWS, _VIEWS_EACH * len(examples)), _MOST_PATCHES // len(detected))
    folds = []
    for number in range(FOLDS):
        rest = [example for at, example in enumerate(examples) if at % FOLDS != number]
        held_out = examples[number::FOLDS]
        held_out = held_out[:: 1 + (len(held_out) - 1) // _MOST_HELD_OUT]
        arrays = build.build(rest, detected, int(_FOLD_SHARE * views), advance)
        folds.append(Fold(arrays, [example.reduced_to(detected) for example in held_out]))
    settings: Arrays = {}
    for choose in (validate.graph_weights, calibrate.confidence):
        settings |= choose(folds)
        folds = [fold._replace(arrays=fold.arrays | settings) for fold in folds]
        advance()
    outcomes = validate.outcomes(folds)
    advance()
    arrays = build.build(examples, detected, views, advance) | settings
    return Trained(arrays if arrays["markup"] else arrays | {"name": name}, outcomes)
