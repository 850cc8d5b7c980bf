"""Trains the local detectors: the wide search with its regions, and the finer passes."""

from collections.abc import Callable
from typing import Any

import numpy as np

from livetrack.detector import features
from livetrack.detector.klda import (
    FINE_PITCHES,
    GRID_PITCH,
    WIDE_PITCH,
    FinePass,
    Offsets,
    Regions,
    Turns,
)
from livetrack.shape.similarity import as_complex, as_points
from livetrack.training.discriminants import fit_discriminants, fit_projection
from livetrack.training.regression import ridge
from livetrack.training.views import CROP, View, Views

PASSES = 1 + len(FINE_PITCHES)
_REACH = 3.3  # deviations that a search region spans
_MAX_CELLS = 160
_CELLS_PER_VIEW = 70
_AWAY = 4.0  # crop pixels, beyond which a patch is not on its landmark
_START_ERRORS = (2.5, 1.3, 0.7)  # crop pixels: how far off each finer pass expects to start
_RIDGE = 4e-4
_LEAST_VARIANCE = 0.1  # square pixels: the training pictures flatter a regression

Arrays = dict[str, Any]


def train_local_detectors(
    views: Views,
    count: int,
    mean: np.ndarray,
    rng: np.random.Generator,
    advance: Callable[[], object],
) -> Arrays:
    """The arrays of `KldaDetectors`, from `count` views. `advance` is called after each pass."""
    arrays: Arrays = {"wide_pitch": WIDE_PITCH, "fine_pitches": np.array(FINE_PITCHES)}
    arrays |= _train_wide(views.many(count, misplaced=1), rng)
    advance()
    framed = views.many(count, misplaced=0.4)
    empty = [
        view._replace(crop=views.clutter(), visible=view.visible & False)
        for view in framed[: count // 6]
    ]
    for number, (pitch, error) in enumerate(zip(FINE_PITCHES, _START_ERRORS, strict=True)):
        fine = _train_fine(framed + empty, mean, pitch, error, rng)
        arrays |= _named(f"fine{number}", fine.discriminants) | _named(
            f"fine{number}", fine.offsets
        )
        advance()
    return arrays


def _named(prefix: str, parts: Any) -> Arrays:
    return {f"{prefix}_{field}": array for field, array in parts._asdict().items()}


def search_regions(shapes: np.ndarray) -> Regions:
    """The cells of a grid that lie within the ellipse where each landmark has been seen."""
    axis = np.arange(GRID_PITCH / 2 - 0.5, CROP, GRID_PITCH)
    cells = (axis + 1j * axis[:, None]).ravel()
    spread = as_points(shapes - shapes.mean(axis=0))
    covariances = np.einsum("npi,npj->pij", spread, spread) / len(shapes) + 2 * np.eye(2)
    away = as_points(cells - shapes.mean(axis=0)[:, None])
    distances = np.einsum("pci,pij,pcj->pc", away, np.linalg.inv(covariances), away)
    size = min((distances < _REACH**2).sum(axis=1).max(), _MAX_CELLS)
    nearest = np.argsort(distances, axis=1)[:, :size]
    used, members = np.unique(nearest, return_inverse=True)
    priors = -0.25 * np.take_along_axis(distances, nearest, axis=1)
    return Regions(cells[used], members.reshape(nearest.shape), priors.astype(np.float32))


def _train_wide(views: list[View], rng: np.random.Generator) -> Arrays:
    shapes, visible = np.array([v.shape for v in views]), np.array([v.visible for v in views])
    regions, points = search_regions(shapes), shapes.shape[1]
    cells = rng.integers(len(regions.cells), size=(len(views), _CELLS_PER_VIEW))
    off_grid = as_complex(rng.uniform(-GRID_PITCH / 2, GRID_PITCH / 2, (*shapes.shape, 2)))
    places = np.hstack([shapes + off_grid, regions.cells[cells]])

    def described(number: int) -> np.ndarray:
        image = features.standardised(views[number].crop)
        return features.describe(image, places[number], WIDE_PITCH, np.ones(1))

    projection = fit_projection(np.concatenate([described(n) for n in range(60)]))
    projected = np.array([described(number) @ projection for number in range(len(views))])

    def classes(k: int) -> tuple[np.ndarray, np.ndarray]:
        far = np.abs(places[:, points:] - shapes[:, k, None]) > _AWAY
        away = projected[:, points:][far & np.isin(cells, regions.members[k])]
        return projected[visible[:, k], k], away[:: 1 + len(away) // (8 * len(views))]

    discriminants = fit_discriminants(projection, map(classes, range(points)), rng)
    return _named("search", regions) | _named("wide", discriminants)


def _train_fine(
    views: list[View], mean: np.ndarray, pitch: float, error: float, rng: np.random.Generator
) -> FinePass:
    truths, visible = np.array([v.shape for v in views]), np.array([v.visible for v in views])
    starts = truths + _errors(mean, len(views), error, rng)
    # Some start far off, to show the discriminants what a wrong place looks like.
    starts[::5] = truths[::5] + _errors(mean, len(truths[::5]), 7, rng)
    turns = np.array(list(map(Turns(mean), starts)))
    described = np.empty((truths.shape[1], len(views), features.LENGTH), np.float32)
    for number, view in enumerate(views):
        image = features.standardised(view.crop)
        described[:, number] = features.describe(image, starts[number], pitch, turns[number])
    steps = ((truths - starts) / turns).T
    near, far = visible.T & (np.abs(steps) < 3 * error), np.abs(steps) > max(_AWAY, 3 * error)
    near[:, ::5] &= np.abs(steps[:, ::5]) < error

    projection = fit_projection(described[:, :100].reshape(-1, features.LENGTH))
    classes = (
        (rows[on] @ projection, rows[off] @ projection)
        for rows, on, off in zip(described, near, far | ~visible.T, strict=True)
    )
    fits = [_regress(d[on], step[on]) for d, step, on in zip(described, steps, near, strict=True)]
    offsets = Offsets(*(np.array(part, np.float32) for part in zip(*fits, strict=True)))
    return FinePass(pitch, fit_discriminants(projection, classes, rng), offsets)


def _errors(mean: np.ndarray, count: int, size: float, rng: np.random.Generator) -> np.ndarray:
    """(count, points) of about that length. Neighbours err together, as they do under a graph."""
    together = np.exp(-0.5 * (np.abs(mean - mean[:, None]) / (0.5 * mean.std())) ** 2)
    together += 0.1 * np.eye(len(mean))
    together /= np.linalg.norm(together, axis=0)
    lengths = size * rng.uniform(0.3, 1.3, (count, 1))
    return lengths * as_complex(rng.normal(size=(count, len(mean), 2))) @ together


def _regress(described: np.ndarray, steps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Ridge regression, and the precision of what it leaves."""
    regression, left = ridge(described, as_points(steps), _RIDGE)
    return regression, np.linalg.inv(left.T @ left / len(left) + _LEAST_VARIANCE * np.eye(2))
