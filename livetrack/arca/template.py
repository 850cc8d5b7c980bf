"""The live template: how this face has looked lately, and how that look can change."""

import numpy as np

from livetrack.arca.window import Window, persistence

_COMPONENTS = 6
_SMOOTHNESS = 2.0
_REFIT_EVERY = 10


class Template:
    """mean + U v, with U refitted on a sliding window, and v carried from frame to frame."""

    def __init__(self, texture: np.ndarray, t: float, window: int) -> None:
        self._window = Window(len(texture), window, keys=0, smoothness=_SMOOTHNESS)
        self._refit_every = min(window, _REFIT_EVERY)
        self.mean = texture.copy()
        self.basis = np.zeros((0, len(texture)), np.float32)
        self.step_variance = np.zeros(0)
        """How much each coordinate is expected to change in a frame."""
        self._v = self._trust = np.zeros(0, np.float32)
        self._learned = 0
        self.learn(texture, t)

    def predict(self, t: float) -> np.ndarray:
        """The texture that the autoregressive prior expects at time `t`."""
        return self.mean + (persistence(t - self._t) * self._v).dot(self.basis)

    def learn(self, texture: np.ndarray, t: float) -> None:
        self._window.push(texture, t)
        self._t = t
        self._learned += 1
        if self._learned % self._refit_every == 0:
            self._refit()
        elif self._learned < self._refit_every:
            self.mean = self._window.recent.mean(axis=0)
        # V lags at the window's newest frame, so project the frame itself.
        self._v = self._trust * self.basis.dot(texture - self.mean)

    def _refit(self) -> None:
        frames = self._window.recent
        self.mean = np.full(len(frames), 1 / len(frames), np.float32) @ frames
        self.basis, V, precision = self._window.fit(self.mean, _COMPONENTS)
        strength = (V * V).sum(axis=1)
        # The weakest component stands for the noise: only what rises above it is believed.
        self._trust = np.clip(1 - strength[-1:] / strength, 0, 1).astype(np.float32)
        self.step_variance = precision.roughness(V) / len(frames) * self._trust + 1e-9
