"""Slow features: each region's coordinates on an ARCA basis that is learned as the person moves."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from livetrack.arca.window import Window
from livetrack.behaviour.phase import Phases
from livetrack.behaviour.regions import Region, Regions
from livetrack.behaviour.resting_look import Readings, RestingLook
from livetrack.config import TrackerConfig
from livetrack.result import Phase
from livetrack.timing import is_due

_RECENT, _KEYS = 14, 10  # samples in a window
_HOLD = 0.3  # the pull of a slot towards its generic movement, against that towards its last fit
_HANDOVER = 0.15  # seconds over which a refit's jump is let through


class Behaviour(NamedTuple):
    """One frame's, by region."""

    slow: dict[str, np.ndarray]
    slowness: dict[str, np.ndarray]
    phase: dict[str, Phase]


class _RegionModel:
    """One region's ARCA basis, and its phases."""

    def __init__(self, region: Region, config: TrackerConfig) -> None:
        self.region, self._config = region, config
        self.basis = region.generic
        self.slowness = np.ones(len(region.generic), np.float32)
        self.phases = Phases(region.threshold, config)
        self.window = Window(region.generic.shape[1], _RECENT, _KEYS, config.smoothness)
        self.size = 0.0
        self.has_moved = False

    def refit(self, neutral: np.ndarray) -> None:
        """Turn the basis towards the window's movements from `neutral`."""
        generic, slots = self.region.generic, len(self.basis)
        U, V, precision = self.window.fit(neutral, slots)
        # The strongest directions of the learned and the generic together
        strengths = np.sqrt((V * V).sum(axis=1, keepdims=True), dtype="f4")
        both = np.concatenate([U * strengths, self._config.slow_noise_floor * generic])
        values, vectors = np.linalg.eigh(both.dot(both.T))
        span = (vectors[:, -slots:] / np.sqrt(values[-slots:])).T.dot(both)
        # A refit may flip, swap and turn components, so turn them back (orthogonal Procrustes).
        left, _, right = np.linalg.svd((self.basis + _HOLD * generic).dot(span.T))
        self.basis = left.dot(right).dot(span)
        if len(U):
            self.slowness = precision.slowness(self.basis.dot(U.T).dot(V)).astype(np.float32)


class SlowFeatures:
    """One person's. They are measured from the same neutral face as the blendshapes."""

    def __init__(self, regions: Regions, config: TrackerConfig, t: float) -> None:
        self._regions, self._config, self._started, self._t = regions, config, t, t
        self.models = {name: _RegionModel(each, config) for name, each in regions.by_name.items()}
        ends = list(itertools.accumulate(len(each.generic) for each in regions.by_name.values()))
        self._slots = list(itertools.starmap(slice, itertools.pairwise([0, *ends])))
        self._parts = list(zip(self.models, self.models.values(), self._slots, strict=True))
        self._turns = itertools.cycle(self._parts)
        self._values, self._jump = np.zeros((2, ends[-1]), np.float32)
        self._slowness = np.ones(ends[-1], np.float32)
        self.reset_neutral()
        self.movement = 0.0
        """The size of the largest phased region's features."""

    def reset_neutral(self) -> None:
        """Forget how the face looked at rest."""
        self._look = RestingLook(self._regions, self._config)
        self.neutral: np.ndarray | None = None
        """The description of the face at rest."""

    def update(
        self,
        description: np.ndarray,
        expression: Readings,
        visible: np.ndarray | None,
        t: float,
    ) -> Behaviour:
        """`visible` is each point's, if any is low. An occluded region keeps its last values."""
        config, before, self._t = self._config, self._t, t
        seen = [
            visible is None or m.region.shares.dot(visible) > config.part_visible
            for m in self.models.values()
        ]
        parts = list(itertools.compress(self._parts, seen))
        interval = 3 * config.sample_interval
        if self.neutral is None or is_due(self._started, before, t, interval):
            sizes = zip(self.models.values(), seen, strict=True)
            changes = [m.size / m.region.threshold if is_seen else None for m, is_seen in sizes]
            self.neutral = self._look.update(description, expression, changes, interval)
        change = description - self.neutral
        self._jump *= math.exp((before - t) / _HANDOVER)
        if is_due(self._started, before, t, config.sample_interval):
            for _, model, _ in parts:
                model.window.push(description[model.region.span], t)
        # Half a sample late, so as not to share a frame with the template's refit
        late = self._started + config.sample_interval / 2
        if is_due(late, before, t, config.slow_refit_interval):
            self._refit(self.neutral, change)
        # The smoothed V lags at the newest frame, so project the frame itself.
        values = self._values
        for _, model, slots in parts:
            values[slots] = model.basis.dot(change[model.region.span]) + self._jump[slots]
        numbers, self.movement = values.tolist(), 0.0
        for name, model, slots in parts:
            model.size = math.hypot(*numbers[slots])
            model.has_moved |= model.size > config.phase_hysteresis * model.region.threshold
            if name in self._regions.phased:
                model.phases.update(numbers[slots], model.slowness, t)
                self.movement = max(self.movement, model.size)
        given, slowness = values.copy(), self._slowness.copy()
        return Behaviour(
            {name: given[slots] for name, _, slots in self._parts},
            {name: slowness[slots] for name, _, slots in self._parts},
            {name: self.models[name].phases.phase for name in self._regions.phased},
        )

    def _refit(self, neutral: np.ndarray, change: np.ndarray) -> None:
        """The region whose turn it is, unless it has been at rest and so has nothing to teach."""
        _, model, slots = next(self._turns)
        if model.has_moved and len(model.window):
            span, old = model.region.span, model.basis
            model.refit(neutral[span])
            self._jump[slots] += (old - model.basis).dot(change[span])
            self._slowness[slots], model.has_moved = model.slowness, False
