"""Sets a model's confidence by how the folds' models do on examples that they have not seen."""

from collections.abc import Iterator, Sequence

import numpy as np

from livetrack.detector.expected_errors import worst_part
from livetrack.detector.klda import Evidence
from livetrack.detector.locate import Locator
from livetrack.detector.model import Model
from livetrack.shape.similarity import IDENTITY
from livetrack.training.grounds import busy_ground, dead_leaves
from livetrack.training.local import Arrays
from livetrack.training.regression import log_linear
from livetrack.training.validate import Fold
from livetrack.training.views import Example, Views

_VIEWS_PER_FOLD = 50
_MOST_SEARCHED = 8  # of a fold's examples, for the finder's mistakes
_LEAST_USUAL = 0.5  # crop pixels: annotations are no more exact than this
_PENALTY = 0.003


def confidence(folds: Sequence[Fold]) -> Arrays:
    """The threshold of presence, and the weights of `ExpectedErrors`.

    Examples as they were taken seldom go wrong, so the errors are learned from views of them that
    are moved, covered and put on other grounds.
    """
    rng = np.random.default_rng(2)
    plain: list[Evidence] = []
    varied: list[Evidence] = []
    errors, mistakes = [], [0.0]
    for arrays, held_out in folds:
        locator = Locator(Model(arrays))
        plain += [locator.look_at(e.image, e.shape).measurement.features for e in held_out]
        views = Views(held_out, locator.model.reference, rng, held_out=True)
        for view in views.many(_VIEWS_PER_FOLD, misplaced=0.5):
            found = locator.look_at(view.crop, locator.infer(locator.search(view.crop, IDENTITY)))
            varied.append(found.measurement.features)
            errors.append(np.abs(found.shape - view.shape))
        mistakes += _mistakes(locator, held_out[:_MOST_SEARCHED], rng)

    cues = np.concatenate([evidence.cues[:, :-1] for evidence in varied])
    weights = log_linear(cues, np.concatenate(errors), _PENALTY)
    usual_error = np.median([worst_part(np.exp(evidence.cues @ weights)) for evidence in plain])
    weights[-1] -= np.log(max(usual_error, _LEAST_USUAL))

    # Presence lies between the odds of the objects and those of the finder's best mistakes.
    usual, mistaken = np.median([evidence.odds for evidence in plain]), np.quantile(mistakes, 0.95)
    threshold = min(max(mistaken, 0.08 * usual), 0.6 * usual)
    return {"presence_threshold": threshold, "error_weights": weights}


def _mistakes(
    locator: Locator, examples: Sequence[Example], rng: np.random.Generator
) -> Iterator[float]:
    """The odds of fits that start where the object is not."""
    model = locator.model
    grounds = [(make(rng), None) for make in (dead_leaves, busy_ground) * 2]
    for image, truth in [*((e.image, e.shape) for e in examples), *grounds]:
        for proposal in model.finder.scan_all(image)[:3]:
            if truth is None or abs(proposal.centre - truth.mean()) > truth.std():
                first = locator.search(image, proposal.similarity(model.crop_size))
                yield locator.fit(image, first).measurement.features.odds
