"""The live template: how this face has looked lately, and how that look can change."""

import numpy as np

from livetrack.arca.window import Window, persistence
from livetrack.config import TrackerConfig
from livetrack.timing import is_due


class Template:
    """mean + U v, with U refitted on a sliding window, and v carried from frame to frame.

    With a window of no length, it is the previous frame.
    """

    def __init__(self, texture: np.ndarray, t: float, config: TrackerConfig) -> None:
        self._config, self._length = config, round(config.template_window / config.sample_interval)
        self._window = Window(len(texture), self._length or 1, 0, config.smoothness)
        self.mean = texture.copy()
        """(pixels,)"""
        self.basis = np.zeros((0, len(texture)), np.float32)
        """U', (components, pixels)."""
        self.step_variance = np.zeros(0)
        """How much each coordinate is expected to change in a frame."""
        self._v = self._shrinkage = np.zeros(0, np.float32)
        self._started = self._t = t
        self.refitted_at = t
        """When U or the mean last jumped."""
        self._samples = 1
        self._window.push(texture, t)

    def predict(self, t: float) -> np.ndarray:
        """The texture that the autoregressive prior expects at time `t`."""
        return self.mean + (persistence(t - self._t) * self._v).dot(self.basis)

    def learn(self, texture: np.ndarray, t: float) -> None:
        """Take in the (pixels,) texture of the frame at `t`. U is refitted twice in each window."""
        if not self._length:
            self.mean, self.refitted_at = texture, t
        elif is_due(self._started, self._t, t, self._config.sample_interval):
            self._window.push(texture, t)
            self._samples += 1
            if self._samples % (self._length // 2) == 0:
                self._refit()
                self.refitted_at = t
            elif self._samples < self._length // 2:
                self.mean, self.refitted_at = self._window.mean(), t
        self._t = t
        # V lags at the window's newest frame, so project the frame itself.
        self._v = self._shrinkage * self.basis.dot(texture - self.mean)

    def _refit(self) -> None:
        self.mean = self._window.mean()
        if components := self._config.template_components:
            self.basis, V, precision = self._window.fit(self.mean, components)
            strength = (V * V).sum(axis=1)
            # Wiener shrinkage. The weakest component stands for the noise.
            self._shrinkage = np.maximum(1 - strength[-1:] / strength, 0).astype(np.float32)
            self.step_variance = precision.roughness(V) / V.shape[1] * self._shrinkage + 1e-9
