"""Trains the finder: linear discriminant analysis of the object against everything round it."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from livetrack.detector.template_finder import CELL, CELLS, WINDOW, cells_of, window_of
from livetrack.shape.crop import shrink
from livetrack.shape.similarity import Reference, as_points
from livetrack.training.grounds import scenes
from livetrack.training.regression import ridge
from livetrack.training.views import CROP, MIDDLE, Example, Views

_ROLL_STEP, _BEYOND = np.radians(18), np.radians(40)  # how far past the pictures' own rolls
_VIEWS_PER_ROLL = 60
_GROUNDS, _WINDOWS_EACH = 240, 40
_FRAMING_VIEWS, _FRAMING_RIDGE = 1000, 0.02
_RIDGE = 0.15  # of the mean variance
_MOST_WINDOWS = 25  # across a ground, which bounds the memory for a tiny object
_SCATTER_VIEWS, _SCATTER = 400, 2.0  # its weight against the grounds'
_SMALLER = 0.7  # than the smallest in the pictures: objects are found down to this


def train_finder(
    examples: Sequence[Example], views: Views, reference: Reference, rng: np.random.Generator
) -> dict[str, Any]:
    """The arrays of `TemplateFinder`."""
    linears = np.array([reference.onto(example.shape).linear for example in examples])
    every = np.arange(-np.pi, np.pi - 1e-6, _ROLL_STEP)
    rolls = every[np.abs(np.angle(linears / np.exp(1j * every[:, None]))).min(axis=1) < _BEYOND]
    grounds = np.concatenate(list(_grounds(examples, reference, rng)))
    ground = grounds.mean(axis=0)
    grounds -= ground
    # The object's own scatter keeps the template off what changes with the ground.
    own = np.array([window_of(view.crop) for view in views.many(_SCATTER_VIEWS, misplaced=0.6)])
    upright_mean = own.mean(axis=0)
    own -= upright_mean
    covariance = grounds.T @ grounds / len(grounds) + _SCATTER * own.T @ own / len(own)
    covariance += _RIDGE * covariance.diagonal().mean() * np.eye(len(ground), dtype=np.float32)
    differences = np.array([*(_mean_window(views, roll) for roll in rolls), upright_mean]) - ground
    templates = np.linalg.solve(covariance, differences.T).T
    templates /= (templates * differences).sum(axis=1, keepdims=True)
    constants = -templates @ ground
    upright = np.append(templates[-1], constants[-1])
    return {
        "finder_framing": np.column_stack([_framing(views, reference), upright]),
        "finder_templates": templates[:-1].reshape(len(rolls), CELLS, CELLS, -1),
        "finder_constants": constants[:-1],
        "finder_rolls": rolls,
        "smallest": _SMALLER * CROP * np.min(np.abs(linears) * [e.scale for e in examples]),
    }


def _mean_window(views: Views, roll: float) -> np.ndarray:
    seen = views.many(_VIEWS_PER_ROLL, misplaced=0.6, roll=roll)
    return np.mean([window_of(view.crop) for view in seen], axis=0)


def _framing(views: Views, reference: Reference) -> np.ndarray:
    """The regression from a window to the move, zoom and roll that frame its object."""
    seen = views.many(_FRAMING_VIEWS, misplaced=1.7)
    linear, shift = np.array([reference.onto(view.shape) for view in seen]).T
    moves = np.column_stack([(shift + (linear - 1) * MIDDLE) / CROP, np.log(linear)])
    windows = np.array([window_of(view.crop) for view in seen])
    return ridge(windows, as_points(moves).reshape(-1, 4), _FRAMING_RIDGE)[0]


def _grounds(
    examples: Sequence[Example], reference: Reference, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Windows that miss the object in place or in size, and made-up ones."""
    made_up = scenes(held_out=False)
    for number in range(_GROUNDS):
        example = examples[int(rng.integers(len(examples)))]
        similarity, zoom = reference.onto(example.shape), np.exp(rng.uniform(-1.2, 0.5))
        side = abs(similarity.linear) * CROP
        picture = example.image if number % 2 else made_up[rng.integers(len(made_up))]
        step = (
            min(max(zoom * side, max(picture.shape) / _MOST_WINDOWS), min(picture.shape) / 1.2)
            / WINDOW
        )
        windows = sliding_window_view(cells_of(shrink(picture, step)), (CELLS, CELLS), (0, 1))
        rows, columns = rng.integers(windows.shape[:2], size=(_WINDOWS_EACH, 2)).T
        middles = step * (CELL * (columns + 1j * rows) + WINDOW / 2 * (1 + 1j))
        wrong = np.abs(middles - similarity.apply(np.array(MIDDLE))) > 0.2 * side
        wrong |= abs(np.log(step * WINDOW / side)) > 0.35
        chosen = windows[rows[wrong], columns[wrong]].transpose(0, 2, 3, 1)
        yield chosen.reshape(len(chosen), windows[0, 0].size)
