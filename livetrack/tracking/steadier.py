"""Joins alignment, which knows how the face moved, to the detector, which knows where it is.

Each landmark starts where alignment to the ARCA template puts it, and goes part of the way to the
detector's. The part is small while the pixels round it look as the template expects, since any
difference is then the detector's noise. It is nearly all once they change, so nothing lags.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from livetrack.arca.alignment import Aligner
from livetrack.arca.template import Template
from livetrack.detector.locate import Sighting
from livetrack.detector.model import Model
from livetrack.detector.reading import Reading
from livetrack.shape.similarity import Similarity

_MODES = 10
_RIGID_STEP = 0.3  # crop pixels by which the detector may misjudge the face's move
_MODE_STEP = 0.003  # the variance of a frame's change in a shape mode, against that between faces
_PIXELS_PER_SAMPLE = 36.0  # neighbouring pixels share their noise, and the template's errors
_OUTLIER = 5.5  # noise deviations
_NEIGHBOURHOOD = 3.5  # crop pixels
_LEAST_NOISE = 5e-6  # what rounding to grey levels leaves in a frozen picture
_NOISE_RISE = 1.03  # for each frame, so that an expression is not mistaken for noise
_RESTING_ODDS = 0.15
_CHANGE = 0.08  # the local movement, in the grid's units, at which the two are trusted equally
_HIDDEN_SURPRISE = 30.0  # a guess counts for half at 2.3 expected errors off
_CALM = 2.0  # odds
_LINEARISED_FOR = 4  # frames that share one Hessian
_UPSET = 3.0  # times the noise
_SETTLING = 24  # frames in which a new track keeps close to the detector, and fills its window


class Grid:
    """What all faces of one model share: the aligner, and each landmark's pixels."""

    def __init__(self, model: Model) -> None:
        self.aligner = aligner = Aligner(model.shape, model.texture_side, _MODES)
        distances = np.abs(aligner.warp.pixels - model.reference.shape[:, None])
        near = np.exp(-0.5 * (distances / _NEIGHBOURHOOD) ** 2) + 1e-12
        self.spread = (near / near.sum(axis=0)).astype(np.float32)
        near *= aligner.mask
        self._coarse = (aligner.warp.side // 2,) * 2
        self._pool = np.array([self._shrunk(row) for row in near.astype(np.float32)]) + 1e-12
        self._pool /= self._pool.sum(axis=1, keepdims=True)
        rigid = np.full(4, len(near) * _RIGID_STEP**2)
        self.step_variance = np.append(rigid, _MODE_STEP * aligner.mode_variances)

    def around_landmarks(self, pixels: np.ndarray) -> np.ndarray:
        """Each landmark's local mean. It is taken on a coarser grid, which fits in the cache."""
        return self._pool.dot(self._shrunk(pixels))

    def _shrunk(self, pixels: np.ndarray) -> np.ndarray:
        return cv2.resize(pixels.reshape(self.aligner.warp.side, -1), self._coarse).ravel()


grid_of = lru_cache(maxsize=4)(Grid)


class Alignment(NamedTuple):
    """Where the template puts the face in one crop, and how far that can be trusted."""

    shape: np.ndarray
    doubt: np.ndarray  # for each landmark, the odds that its pixels changed in some other way
    prepared: np.ndarray
    expected: np.ndarray
    hidden: np.ndarray | None  # 0 to 1 for each landmark, if any is
    clear: np.ndarray | None  # 1 to 0 for each pixel, likewise


class Steadier:
    window = 24  # frames

    def __init__(self, model: Model, sighting: Sighting, t: float) -> None:
        self._model, self._grid = model, grid_of(model)
        aligner, shape = self._grid.aligner, sighting.reading.shape
        self.texture = aligner.texture(aligner.prepare(sighting.crop), shape)
        """The face warped to the mean shape, its hidden parts as they were last seen."""
        self.normalised = model.reference.normalise(shape)
        """The shape laid on the mean shape."""
        self.calm = False
        """Whether alignment alone explained the last frame."""
        self.upset = True
        """Whether most of the face looked different in it, as after a cut."""
        self._template = Template(self.texture, t, self.window)
        self._noise = 1e-3
        self._frames, self._linearised_until = 1, 0

    def align(
        self, crop: np.ndarray, pose: Similarity, covered: np.ndarray | None, t: float
    ) -> Alignment:
        """One step from the last frame's shape, put at `pose` in the crop."""
        grid, aligner = self._grid, self._grid.aligner
        prepared = aligner.prepare(crop)
        expected = self._template.predict(t)
        hidden = None if covered is None else np.clip(1.75 - 2.5 * covered, 0, 1)
        clear = None if hidden is None else np.maximum(1 - 2 * hidden.dot(grid.spread), 0)
        weights = aligner.mask if clear is None else aligner.mask * clear
        if self._frames >= self._linearised_until or clear is not None:
            self._linearise(expected, weights, lasting=clear is None)

        start = pose.apply(self.normalised)
        residual = aligner.texture(prepared, start)
        residual -= expected
        residual *= weights
        # An outlier pulls no harder than a residual at the limit.
        limit = _OUTLIER * math.sqrt(self._noise)
        pull = np.minimum(np.maximum(residual, -limit), limit)
        shape, left = aligner.step(start, pull, self._linearisation)
        doubt = self._doubt(left + (residual - pull))
        self.calm = self._frames > _SETTLING and bool(doubt[self._model.inner].max() < _CALM)
        return Alignment(shape, doubt, prepared, expected, hidden, clear)

    def anchor(self, alignment: Alignment, reading: Reading) -> np.ndarray:
        """The aligned shape, drawn towards the detector's. The graph places the hidden points."""
        miss = reading.shape - alignment.shape
        # A new track has no better place to hold than the detector's.
        odds = alignment.doubt + max(_RESTING_ODDS, (_SETTLING / (2 * self._frames)) ** 3)
        surprise = np.square(np.square(np.abs(miss) / reading.errors))
        odds += surprise
        correction = odds / (1 + odds) * miss
        if (hidden := alignment.hidden) is not None:
            precisions = np.where(hidden > 0, 10 * (1 - hidden), np.inf)
            placed = self._model.graph.reconcile(correction, precisions)
            # The detector can only guess an average face there, so it counts once it is far off.
            placed += (miss - placed) * surprise / (_HIDDEN_SURPRISE + surprise)
            correction += hidden * (placed - correction)
        return alignment.shape + correction

    def learn(self, alignment: Alignment, shape: np.ndarray, pose: Similarity, t: float) -> None:
        """Take `shape`, at `pose`, as the frame's answer, and add its texture to the window."""
        self.texture = self._grid.aligner.texture(alignment.prepared, shape)
        if alignment.clear is not None:
            expected = alignment.expected
            self.texture = expected + alignment.clear * (self.texture - expected)
        self._template.learn(self.texture, t)
        self.normalised = pose.undo(shape)
        self._frames += 1

    def images(self) -> np.ndarray:
        aligner = self._grid.aligner
        images = np.vstack([self._template.mean, self._template.basis]) * aligner.warp.inside
        return images.reshape(len(images), aligner.warp.side, -1)

    def _linearise(self, expected: np.ndarray, weights: np.ndarray, lasting: bool) -> None:
        grid, aligner = self._grid, self._grid.aligner
        across, down = gradients = aligner.gradients(expected)
        variance = np.concatenate([grid.step_variance, self._template.step_variance])
        precision = _PIXELS_PER_SAMPLE * self._noise / variance
        self._linearisation = aligner.linearise(gradients, self._template.basis, weights, precision)
        slope = grid.around_landmarks((across * across + down * down) * aligner.mask)
        self._sensitivity = 1 / (_CHANGE**2 * slope + 1e-8)
        lasting &= self._frames > _SETTLING
        self._linearised_until = self._frames + _LINEARISED_FOR if lasting else 0

    def _doubt(self, residual: np.ndarray) -> np.ndarray:
        change = self._grid.around_landmarks(residual * residual)
        middle = len(change) // 2
        level = float(np.sort(change)[middle]) + _LEAST_NOISE
        self.upset = level > _UPSET * self._noise
        fallen = 0.5 * (self._noise + level)
        self._noise = level if self._frames == 1 else min(self._noise * _NOISE_RISE, fallen)
        # The squared movement that would explain the change, beyond the noise
        return np.maximum(change - 2 * self._noise, 0) * self._sensitivity
