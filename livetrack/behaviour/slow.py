"""Slow features: each region's coordinates on an ARCA basis that is learned as the person moves."""

import math
from typing import NamedTuple

import numpy as np

from livetrack.arca.window import Window
from livetrack.behaviour.neutral import Neutral
from livetrack.behaviour.phase import Phases
from livetrack.behaviour.regions import Description, Region, Regions
from livetrack.result import Phase

_RECENT, _KEYS = 14, 10
_SMOOTHNESS = 2.0
_PUSH_EVERY, _REFIT_EVERY = 2, 8  # frames; the regions take turns to be refitted
# A region below this share of its threshold has little to teach, and skips turns.
_STIRRED, _SKIPPED_AT_REST = 0.6, 3
_NOISE_FLOOR = 1.5  # a learned component must be this strong to displace a generic movement
_HOLD = 0.3  # the pull of a slot towards its generic movement, against that towards its last fit
_HANDOVER = 0.8  # the share of a refit's jump that is still held back a frame later
_HANDOVER_FRAMES = 16
_SEEN = 0.75  # mean visibility


class Behaviour(NamedTuple):
    slow: dict[str, np.ndarray]
    slowness: dict[str, np.ndarray]
    phase: dict[str, Phase]
    shares: dict[str, float]  # how far each neutral face has just moved towards the present one
    expression: float  # the size of the largest phased region's features


class _RegionModel:
    def __init__(self, region: Region) -> None:
        self.region = region
        self.neutral: Neutral | None = None
        self.phases = Phases(region.threshold)
        self.values = self._jump = self._zeros = np.zeros(len(region.generic), np.float32)
        self.slowness = np.ones(len(region.generic), np.float32)
        self._window = Window(region.generic.shape[1], _RECENT, _KEYS, _SMOOTHNESS)
        self._turns_to_skip = 0
        self._basis, self._handing_over, self.size = region.generic, 0, 0.0

    def update(self, present: np.ndarray, strain: float, t: float, push: bool, refit: bool) -> None:
        neutral = self.neutral = self.neutral or Neutral(present, strain, t)
        if neutral.settling(present, strain, t):
            self.values, self._jump, self.size = self._zeros, self._zeros, 0.0
            self.phases.update(self.values.tolist(), self.slowness, t)
            return
        change = present - neutral.vector
        if push:
            self._window.push(present, t)
            if self.size > _STIRRED * self.region.threshold:
                self._turns_to_skip = 0
            if refit and self._turns_to_skip:
                self._turns_to_skip -= 1
            elif refit:
                self._refit(neutral.vector, change)
                self._turns_to_skip = _SKIPPED_AT_REST
        # The smoothed V lags at the newest frame, so project the frame itself.
        self.values = self._basis.dot(change)
        if self._handing_over:
            self.values += self._jump
            self._jump, self._handing_over = _HANDOVER * self._jump, self._handing_over - 1
        values = self.values.tolist()
        phase, self.size = self.phases.update(values, self.slowness, t), math.hypot(*values)
        moving = phase == "onset" or phase == "offset"
        neutral.follow(present, strain, self.size / self.region.threshold, moving)

    def _refit(self, neutral: np.ndarray, change: np.ndarray) -> None:
        generic, slots = self.region.generic, len(self._basis)
        U, V, precision = self._window.fit(neutral, slots)
        # The strongest directions of the learned and the generic together
        both = np.concatenate(
            [U * np.linalg.norm(V, axis=1, keepdims=True), _NOISE_FLOOR * generic]
        )
        values, vectors = np.linalg.eigh(both @ both.T)
        span = (vectors[:, -slots:] / np.sqrt(values[-slots:])).T @ both
        # A refit may flip, swap and turn components, so turn them back (orthogonal Procrustes).
        left, _, right = np.linalg.svd((self._basis + _HOLD * generic) @ span.T)
        basis = (left @ right @ span).astype(np.float32)
        self._jump = self._jump + (self._basis - basis) @ change
        self._basis, self._handing_over = basis, _HANDOVER_FRAMES
        if len(U):
            self.slowness = precision.slowness(basis @ U.T @ V).astype(np.float32)


class SlowFeatures:
    """One person's."""

    def __init__(self, regions: Regions) -> None:
        self._models = {name: _RegionModel(region) for name, region in regions.by_name.items()}
        self._phased, self._frames = regions.phased, 0

    def reset_neutral(self) -> None:
        for model in self._models.values():
            model.neutral = None

    def update(self, description: Description, covered: np.ndarray | None, t: float) -> Behaviour:
        """`covered` is each landmark's visibility, if any is low. A covered region keeps still."""
        self._frames += 1
        turn, beat = divmod(self._frames, _REFIT_EVERY)
        # On odd frames, since the template is refitted on even ones
        push, refitted = beat % _PUSH_EVERY == 1, turn % len(self._models) if beat == 1 else -1
        vector, strain = description
        slow, slowness, phase, shares, expression = {}, {}, {}, {}, 0.0
        for number, (name, model) in enumerate(self._models.items()):
            shares[name] = 0.0
            if covered is None or covered[model.region.points].mean() > _SEEN:
                model.update(vector[model.region.span], strain[name], t, push, refitted == number)
                shares[name] = model.neutral.share if model.neutral else 0.0
            slow[name], slowness[name] = model.values.copy(), model.slowness.copy()
            if name in self._phased:
                phase[name] = model.phases.phase
                expression = model.size if model.size > expression else expression
        return Behaviour(slow, slowness, phase, shares, expression)
