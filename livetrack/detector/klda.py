"""The paper's local detectors: kernel linear discriminant analysis, one for each landmark.

A wide search gives the graph its candidates. Finer passes then work from the graph's choice, on
patches that turn with the part they lie on, such as a finger.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from livetrack.detector import features
from livetrack.detector.expected_errors import ExpectedErrors
from livetrack.detector.features import expit
from livetrack.detector.graph import Graph
from livetrack.detector.measurement import Measurement
from livetrack.shape.warp import local_affine_maps

WIDE_PITCH, FINE_PITCHES = 1.6, (1.6, 1.2, 0.9)  # crop pixels between a patch's samples
GRID_PITCH = 3
DENSITY_SPAN = (-1.0, 2.0)  # of a projection, whose classes have their means at 0 and 1
_CANDIDATES = 4
_MOST_CELLS = 1024
_PEAK_RADIUS = 1.5 * GRID_PITCH
_DECISIVENESS = 3.0  # log odds of presence for each unit of the landmarks' mean log odds
_NEIGHBOURHOOD = 0.25  # of the shape's spread: the points that set a patch's turn


class Discriminants(NamedTuple):
    """A KLDA for each of p landmarks, on m centres in d dimensions."""

    projection: np.ndarray  # (features, d), shared
    scales: np.ndarray  # (p, d): 1 / (sigma sqrt 2), higher for the kind of feature that is chosen
    centres: np.ndarray  # (p, m, d), scaled
    weights: np.ndarray  # (p, m + 1), the last a constant
    densities: np.ndarray  # (p, bins): log p(projection | landmark) / p(projection | other)

    def log_ratios(self, projected: np.ndarray) -> np.ndarray:
        """(p, n) for (p, n, d) projected features."""
        kernel = rbf(projected * self.scales[:, None], self.centres)
        values = (kernel @ self.weights[:, :-1, None])[..., 0] + self.weights[:, -1:]
        low, high = DENSITY_SPAN
        last = self.densities.shape[1] - 1
        place = np.clip((values - low) * (last / (high - low)), 0, last - 1e-3)
        rows, below = np.arange(len(values))[:, None], place.astype(int)
        before = self.densities[rows, below]
        return before + (place - below) * (self.densities[rows, below + 1] - before)


def rbf(samples: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """k(x, c) = exp(-|x - c|^2), for (..., n, d) and (..., m, d) that are scaled already."""
    exponent = 2 * samples @ centres.swapaxes(-1, -2)
    exponent -= np.einsum("...d,...d->...", samples, samples)[..., None]
    exponent -= np.einsum("...d,...d->...", centres, centres)[..., None, :]
    return np.exp(exponent, out=exponent)


class Regions(NamedTuple):
    """Where each landmark is looked for."""

    cells: np.ndarray  # (n,) complex, in the crop
    members: np.ndarray  # (p, r) indices of cells
    priors: np.ndarray  # (p, r) log probabilities


class Offsets(NamedTuple):
    """The step from a patch to its landmark, in the patch's own axes."""

    regressions: np.ndarray  # (p, features + 1, 2)
    precisions: np.ndarray  # (p, 2, 2): low along a smooth edge, and high across it


class FinePass(NamedTuple):
    """One sub-pixel pass, on patches whose samples are `pitch` crop pixels apart."""

    pitch: float
    discriminants: Discriminants
    offsets: Offsets

    def apply(
        self, graph: Graph, shape: np.ndarray, turns: np.ndarray, described: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A better shape, each patch's log odds of showing its landmark, and where it saw that."""
        projected = described @ self.discriminants.projection
        odds = self.discriminants.log_ratios(projected[:, None])[:, 0]
        regressions, precisions = self.offsets
        steps = (described[:, None] @ regressions[:, :-1])[:, 0] + regressions[:, -1]
        seen = shape + turns * (steps[:, 0] + 1j * steps[:, 1])
        similarity = graph.reference.onto(shape)
        axes = turns * abs(similarity.linear) / similarity.linear
        rotations = np.array([[axes.real, -axes.imag], [axes.imag, axes.real]]).transpose(2, 0, 1)
        trusted = (0.02 + expit(odds + 1))[:, None, None] * precisions
        deviations = graph.reconcile(
            similarity.undo(seen) - graph.reference.shape,
            rotations @ trusted @ rotations.swapaxes(1, 2),
        )
        return similarity.apply(graph.reference.shape + deviations), odds, seen


class Evidence(NamedTuple):
    """The `features` of a fine measurement, which cross-validation calibrates."""

    odds: float  # the landmarks' mean log odds
    cues: np.ndarray  # those of `ExpectedErrors`


class Turns:
    """How far the part round each landmark has turned from the mean shape's."""

    def __init__(self, mean: np.ndarray) -> None:
        self._map = local_affine_maps(mean, _NEIGHBOURHOOD, conformal=True)

    def __call__(self, shape: np.ndarray) -> np.ndarray:
        linear = self._map.dot(shape)
        return linear / (np.abs(linear) + 1e-9)


class KldaDetectors:
    """The local detectors of a model from `livetrack train`."""

    follows = True

    def __init__(self, arrays: Mapping[str, np.ndarray], graph: Graph) -> None:
        def part(kind: Any, prefix: str) -> Any:
            return kind(*(arrays[f"{prefix}_{field}"] for field in kind._fields))

        self._graph, self._turns = graph, Turns(graph.reference.shape)
        self._regions, self._wide = part(Regions, "search"), part(Discriminants, "wide")
        self._passes = [
            FinePass(pitch, part(Discriminants, f"fine{n}"), part(Offsets, f"fine{n}"))
            for n, pitch in enumerate(arrays["fine_pitches"].tolist())
        ]
        sizes = (
            len(self._regions.cells),
            self._regions.members.shape[1],
            self._wide.centres.shape[1],
        )
        if max(sizes) > _MOST_CELLS:
            raise ValueError("the search is larger than any that livetrack makes")
        self._wide_pitch = float(arrays["wide_pitch"])
        self._threshold = float(arrays["presence_threshold"])
        weights = arrays.get("error_weights")  # files before version 4 have none
        self._errors = None if weights is None else ExpectedErrors(graph, weights)

    def measure(
        self, crops: Sequence[np.ndarray], guesses: Sequence[np.ndarray] | None = None
    ) -> list[Measurement]:
        images = map(features.standardised, crops)
        return list(map(self._refine, images, guesses) if guesses else map(self._search, images))

    def candidates(self, measurement: Measurement) -> tuple[np.ndarray, np.ndarray]:
        return measurement.features

    def _search(self, image: np.ndarray) -> Measurement:
        cells, members, priors = self._regions
        described = features.describe(image, cells, self._wide_pitch, np.ones(1))
        odds = self._wide.log_ratios((described @ self._wide.projection)[members])
        candidates, confidences = _peaks(cells[members], np.exp(odds + priors))
        # The best candidates, less those that the others contradict
        mean, best = self._graph.reference.shape, candidates[:, 0]
        weights = confidences[:, 0]
        for _ in range(3):
            shape = mean + self._graph.reconcile(best - mean, 0.2 * weights)
            weights = confidences[:, 0] / (1 + np.abs(shape - best) ** 2 / 4)
        peaks = odds.max(axis=1)
        presence = float(expit(peaks.mean() - self._threshold))
        errors = GRID_PITCH + np.abs(shape - best)
        return Measurement(shape, errors, expit(peaks), presence, (candidates, confidences))

    def _refine(self, image: np.ndarray, shape: np.ndarray) -> Measurement:
        for fine in self._passes:
            turns = self._turns(shape)
            described = features.describe(image, shape, fine.pitch, turns)
            shape, odds, seen = fine.apply(self._graph, shape, turns, described)
        visible = expit(odds + 2).astype(np.float32)
        evidence = float(odds.mean())
        presence = float(expit(_DECISIVENESS * (evidence - self._threshold)))
        if self._errors is None:
            return Measurement(shape, 2.8 - 1.8 * visible, visible, presence, None)
        cues = self._errors.cues(shape, seen, odds)
        return Measurement(shape, self._errors(cues), visible, presence, Evidence(evidence, cues))


def _peaks(places: np.ndarray, masses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The centroid round each of a landmark's highest peaks, and the probability there."""
    left, points = masses / masses.sum(axis=1, keepdims=True) + 1e-12, np.arange(len(places))
    centroids, confidences = [], []
    for _ in range(_CANDIDATES):
        peak = left * (np.abs(places - places[points, left.argmax(axis=1), None]) < _PEAK_RADIUS)
        confidences.append(peak.sum(axis=1) + 1e-30)
        centroids.append((peak * places).sum(axis=1) / confidences[-1])
        left = left - peak
    return np.column_stack(centroids), np.column_stack(confidences)
