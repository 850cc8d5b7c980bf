"""Joins alignment, which knows how the face moved, to the detector, which knows where it is.

Each landmark starts where alignment to the ARCA template puts it, and goes part of the way to the
detector's. The part is small while the pixels round it look as the template expects, since any
difference is then the detector's noise. It is nearly all once they change, so nothing lags.
"""

from functools import lru_cache

import numpy as np

from livetrack.arca.alignment import Aligner, Gradients
from livetrack.arca.template import Template
from livetrack.detector.locate import Sighting
from livetrack.detector.model import Model

_MODES = 10
_RIGID_STEP = 0.3  # crop pixels by which the detector may misjudge the face's move
_MODE_STEP = 0.003  # the variance of a frame's change in a shape mode, against that between faces
_PIXELS_PER_SAMPLE = 4.0  # neighbouring pixels share their noise
_OUTLIER = 3.0  # noise deviations
_NEIGHBOURHOOD = 3.5  # crop pixels
_NOISE_RISE = 1.03  # for each frame, so that an expression is not mistaken for noise
_RESTING_ODDS = 0.1
_CHANGE = 0.1  # the local movement, in the grid's units, at which the two are trusted equally
_HIDDEN_GAIN = 0.12


class Grid:
    """What all faces of one model share: the aligner, and each landmark's pixels."""

    def __init__(self, model: Model) -> None:
        self.aligner = aligner = Aligner(model.shape, model.texture_side, _MODES)
        distances = np.abs(aligner.warp.pixels - model.reference.shape[:, None])
        near = np.exp(-0.5 * (distances / _NEIGHBOURHOOD) ** 2) + 1e-12
        self.spread = (near / near.sum(axis=0)).astype(np.float32)
        near *= aligner.mask
        self.pool = (near / near.sum(axis=1, keepdims=True)).astype(np.float32)
        rigid = np.full(4, len(near) * _RIGID_STEP**2)
        self.step_variance = np.append(rigid, _MODE_STEP * aligner.mode_variances)


grid_of = lru_cache(maxsize=4)(Grid)


class Steadier:
    window = 24  # frames

    def __init__(self, model: Model, sighting: Sighting, t: float) -> None:
        self._model, self._grid = model, grid_of(model)
        aligner, shape = self._grid.aligner, sighting.reading.shape
        self.texture = aligner.texture(aligner.prepare(sighting.crop), shape)
        """The face warped to the mean shape, its hidden parts as they were last seen."""
        self.normalised = model.reference.normalise(shape)
        """The shape laid on the mean shape."""
        self._template = Template(self.texture, t, self.window)
        self._noise = 1e-3
        self._frames = 1

    def update(self, sighting: Sighting, visible: np.ndarray, t: float) -> np.ndarray:
        """The face's shape in the sighting's crop."""
        grid, aligner, reading = self._grid, self._grid.aligner, sighting.reading
        self._frames += 1
        prepared = aligner.prepare(sighting.crop)
        expected = self._template.predict(t)
        gradients = aligner.gradients(expected)
        hidden = np.clip(1.75 - 2.5 * visible, 0, 1) if visible.min() < 0.7 else None
        clear = None if hidden is None else np.maximum(1 - 2 * hidden.dot(grid.spread), 0)

        start = self._model.reference.onto(reading.shape).apply(self.normalised)
        residual = aligner.texture(prepared, start) - expected
        weights = aligner.mask if clear is None else aligner.mask * clear
        robust = 1 / np.sqrt(1 + residual * residual * (1 / (_OUTLIER**2 * self._noise)))
        variance = np.concatenate([grid.step_variance, self._template.step_variance])
        precision = _PIXELS_PER_SAMPLE * self._noise / variance
        aligned, residual = aligner.step(
            start, residual, gradients, self._template.basis, weights * robust, precision
        )

        miss = reading.shape - aligned
        correction = self._gain(residual / robust, gradients, np.abs(miss) / reading.errors) * miss
        if hidden is not None:
            placed = self._model.graph.reconcile(correction, 10 * (1 - hidden))
            correction += hidden * (placed + _HIDDEN_GAIN * (miss - placed) - correction)
        shape = aligned + correction

        self.texture = aligner.texture(prepared, shape)
        if clear is not None:
            self.texture = expected + clear * (self.texture - expected)
        self._template.learn(self.texture, t)
        self.normalised = self._model.reference.normalise(shape)
        return shape

    def _gain(self, residual: np.ndarray, gradients: Gradients, surprise: np.ndarray) -> np.ndarray:
        """How far each landmark goes towards the detector. `surprise` is in its expected errors."""
        change = self._grid.pool.dot(residual * residual)
        slope = self._grid.pool.dot(gradients[0] * gradients[0] + gradients[1] * gradients[1])
        middle = len(change) // 2
        level = float(np.partition(change, middle)[middle]) + 1e-6
        fallen = 0.5 * (self._noise + level)
        self._noise = level if self._frames == 2 else min(self._noise * _NOISE_RISE, fallen)
        # The squared movement that would explain the change, beyond the noise
        moved = np.maximum(change - 2 * self._noise, 0) / (slope + 1e-6)
        # A new track has no better place to hold than the detector's.
        odds = moved * (1 / _CHANGE**2) + np.square(surprise * surprise)
        odds += max(_RESTING_ODDS, 3 / self._frames)
        return odds / (1 + odds)
