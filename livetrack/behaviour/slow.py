"""Slow features: each region's coordinates on an ARCA basis that is learned as the person moves."""

import numpy as np

from livetrack.arca.alignment import Aligner
from livetrack.arca.solver import slowness_of
from livetrack.arca.window import Window
from livetrack.behaviour.regions import Region, regions_of
from livetrack.shape.model import ShapeModel

_WARM_UP = 0.4  # seconds
_RECENT, _KEYS = 14, 10
_SMOOTHNESS = 2.0
_REFIT_EVERY = 6  # frames; the regions take turns
_NOISE_FLOOR = 1.5  # a learned component must be this strong to displace a generic movement
_HOLD = 0.3  # the pull of a slot towards its generic movement, against that towards its last fit
_HANDOVER = 0.8  # the share of a refit's jump that is still held back a frame later
_AT_REST = 0.8  # the size of features within which the neutral face follows the present one
_NEUTRAL_TIME = 3.0  # seconds

Features = dict[str, np.ndarray]


class _RegionModel:
    def __init__(self, region: Region) -> None:
        self.region = region
        self.window = Window(region.generic.shape[1], _RECENT, _KEYS, _SMOOTHNESS)
        self.basis = region.generic
        self.values = self.jump = np.zeros(len(self.basis), np.float32)
        self.slowness = np.ones(len(self.basis), np.float32)

    def refit(self, neutral: np.ndarray, present: np.ndarray) -> None:
        generic, slots = self.region.generic, len(self.basis)
        U, V, precision = self.window.fit(neutral, slots)
        # The strongest directions of the learned and the generic together
        both = np.concatenate(
            [U * np.linalg.norm(V, axis=1, keepdims=True), _NOISE_FLOOR * generic]
        )
        values, vectors = np.linalg.eigh(both @ both.T)
        span = (vectors[:, -slots:] / np.sqrt(values[-slots:])).T @ both
        # A refit may flip, swap and turn components, so turn them back (orthogonal Procrustes).
        left, _, right = np.linalg.svd((self.basis + _HOLD * generic) @ span.T)
        basis = (left @ right @ span).astype(np.float32)
        self.jump = self.jump + (self.basis - basis) @ (present - neutral)
        self.basis = basis
        self.slowness = slowness_of(basis @ U.T @ V, precision).astype(np.float32)


class SlowFeatures:
    """One person's."""

    def __init__(self, model: ShapeModel, aligner: Aligner) -> None:
        self._regions = regions_of(model, aligner)
        self._models = {
            name: _RegionModel(region) for name, region in self._regions.by_name.items()
        }
        self._turns = list(self._models.values())
        self._frames = 0

    def update(
        self, normalised: np.ndarray, texture: np.ndarray, visible: np.ndarray, t: float
    ) -> tuple[Features, Features]:
        """Each region's features and their slowness. A covered region keeps its last ones."""
        present = self._regions.describe(normalised, texture)
        self._frames += 1
        if self._frames == 1:
            self._neutral, self._ready_at = present, t + _WARM_UP
        elif t < self._ready_at:
            self._neutral += (present - self._neutral) / self._frames
        else:
            self._advance(present, visible if visible.min() < 0.5 else None, t)
        self._t = t
        return (
            {name: model.values.copy() for name, model in self._models.items()},
            {name: model.slowness.copy() for name, model in self._models.items()},
        )

    def _advance(self, present: np.ndarray, visible: np.ndarray | None, t: float) -> None:
        turn, beat = divmod(self._frames, _REFIT_EVERY)
        change = present - self._neutral
        rate = min((t - self._t) / _NEUTRAL_TIME, 0.1)
        for model in self._turns:
            span = model.region.span
            if visible is not None and visible[model.region.points].mean() < 0.75:
                continue
            model.window.push(present[span], t)
            if beat == 0 and model is self._turns[turn % len(self._turns)]:
                model.refit(self._neutral[span], present[span])
            # The smoothed V lags at the newest frame, so project the frame itself.
            model.values = model.basis.dot(change[span]) + model.jump
            model.jump = _HANDOVER * model.jump
            if model.values.dot(model.values) < _AT_REST**2:
                self._neutral[span] += rate * change[span]
