"""What real rooms and cameras do to a picture."""

import cv2
import numpy as np

from tools.training.drawing import Rng, blurred

_NOISE = np.random.default_rng(0).standard_normal(1 << 20, "f4")  # drawing it afresh is slow
_LEVELS = np.linspace(0, 1, 256, dtype="f4")
_WARP = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP


def degraded(grey: np.ndarray, rng: Rng, blur: float = 1.0) -> np.ndarray:
    """Half of all pictures are left nearly as they are. Returns uint8."""
    poor = rng.random() < 0.5
    lit = cv2.LUT(grey, 255 * _LEVELS ** float(rng.lognormal(0, 0.33 if poor else 0.12)))
    gain = 1.0
    if poor:
        lit = _unsharp(_unevenly_lit(lit, rng), rng, blur)
        gain = np.exp(rng.uniform(-3.3, -1.5) if rng.random() < 0.14 else rng.uniform(-1.3, 0.4))
    start = rng.integers(len(_NOISE) - lit.size)
    noise = _NOISE[start : start + lit.size].reshape(lit.shape)
    sigma = np.sqrt(110 * gain + 10) * rng.random() ** 2 * (0.9 if poor else 0.3)
    grey = cv2.addWeighted(lit, gain, noise, sigma, 0, None, cv2.CV_8U)
    if poor and rng.random() < 0.15:
        packed = cv2.imencode(".jpg", grey, (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(30, 85))))
        return np.asarray(cv2.imdecode(packed[1], cv2.IMREAD_GRAYSCALE))
    return grey


def _unevenly_lit(lit: np.ndarray, rng: Rng) -> np.ndarray:
    """Soft patches of light, and sometimes a shadow's edge."""
    height, width = lit.shape
    lit *= cv2.resize(rng.lognormal(0, rng.uniform(0, 0.5), (3, 3)).astype("f4"), (width, height))
    if rng.random() < 0.25:
        across, down = rng.normal(0, (8, 4)).tolist()
        x, y = (np.linspace(-1, 1, length, dtype="f4") for length in (width, height))
        edge = np.tanh(across * (x - rng.uniform(-0.4, 0.4)) + down * y[:, None])
        lit *= 1 - rng.uniform(0.05, 0.38) * (1 + edge)
    return lit


def _unsharp(lit: np.ndarray, rng: Rng, blur: float) -> np.ndarray:
    kind = rng.random()
    if kind < 0.4:
        return blurred(lit, blur * rng.uniform(0.4, 1.4))
    if kind < 0.55:
        x, y = np.rint(rng.uniform(-4, 4, 2) * blur).astype(int).tolist()
        streak = np.zeros((9, 9), "f4")
        cv2.line(streak, (4 - x, 4 - y), (4 + x, 4 + y), 1.0)
        return cv2.filter2D(lit, -1, streak / streak.sum())
    return lit


def lay_over(
    picture: np.ndarray, sprite: np.ndarray, to_sprite: np.ndarray, gain: float
) -> np.ndarray:
    """Blend (h, w, 2) grey and alpha into `picture`, in place. Returns the alpha, from 0 to 1."""
    grey, opacity = cv2.split(cv2.warpAffine(sprite, to_sprite, picture.shape[::-1], None, _WARP))
    alpha = opacity * np.float32(1 / 255)
    picture[:] = cv2.blendLinear(cv2.convertScaleAbs(grey, None, gain), picture, alpha, 1 - alpha)
    return alpha
