"""Fits KLDA: the kernel's width and features, the projection, and its class densities."""

from collections.abc import Iterable
from itertools import product

import numpy as np
from scipy.ndimage import gaussian_filter1d

from livetrack.detector import features
from livetrack.detector.klda import DENSITY_SPAN, Discriminants, rbf

_DIMENSIONS = 40  # of the texture, and as many of the context
_CENTRES = 80
_JUDGED_ON = 60  # samples of each class, for the choice of kernel
_CONTEXT_SHARES = (0.2, 0.5, 0.8)
_WIDTHS = (0.5, 0.7, 1.0, 1.4)  # 2 sigma^2, in mean squared distances between samples
_RIDGE = 2e-3
_BINS, _BANDWIDTH = 64, 0.08


def fit_projection(described: np.ndarray) -> np.ndarray:
    """The principal components of the texture's features, then those of the context's."""
    centred = described - described.mean(axis=0)
    projection = np.zeros((centred.shape[1], 2 * _DIMENSIONS), np.float32)
    for rows, columns in (
        (np.s_[: features.TEXTURE], np.s_[:_DIMENSIONS]),
        (np.s_[features.TEXTURE :], np.s_[_DIMENSIONS:]),
    ):
        vectors = np.linalg.eigh(centred[:, rows].T @ centred[:, rows])[1]
        projection[rows, columns] = vectors[:, -_DIMENSIONS:]
    return projection


def fit_discriminants(
    projection: np.ndarray,
    classes: Iterable[tuple[np.ndarray, np.ndarray]],
    rng: np.random.Generator,
) -> Discriminants:
    """`classes` has, for each landmark, the projected features at it and those elsewhere."""
    fits = [_fit_one(at, elsewhere, rng) for at, elsewhere in classes]
    return Discriminants(projection, *(np.array(a, np.float32) for a in zip(*fits, strict=True)))


def _fit_one(at: np.ndarray, away: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    scales = _best_kernel(rng.choice(at, _JUDGED_ON), rng.choice(away, _JUDGED_ON))
    centres = scales * np.concatenate([rng.choice(c, _CENTRES // 2) for c in (at, away)])
    kernels = [rbf(samples * scales, centres) for samples in (at, away)]
    means = [kernel.mean(axis=0) for kernel in kernels]
    # Fisher's direction in the kernel's space: alpha = (N + mu K)^-1 (m1 - m0)
    within = sum((k - m).T @ (k - m) / len(k) for k, m in zip(kernels, means, strict=True))
    within = within + _RIDGE * (rbf(centres, centres) + 1e-2 * np.eye(_CENTRES))
    alpha = np.linalg.solve(within, means[0] - means[1])
    alpha /= max(alpha @ (means[0] - means[1]), 1e-9)
    constant = -alpha @ means[1]
    here, elsewhere = (_density(kernel @ alpha + constant) for kernel in kernels)
    return scales, centres, np.append(alpha, constant), _rising(np.log(here / elsewhere))


def _best_kernel(at: np.ndarray, away: np.ndarray) -> np.ndarray:
    """The scale of each dimension. A point on a smooth edge is told apart only by its context."""
    samples = np.concatenate([at, away])
    norms = [np.square(half).sum(axis=1) for half in np.hsplit(samples, 2)]
    texture, context = (
        norm + norm[:, None] - 2 * half @ half.T
        for norm, half in zip(norms, np.hsplit(samples, 2), strict=True)
    )
    spreads = np.maximum([texture.mean(), context.mean()], 1e-6)
    options = [
        np.array([1 - share, share]) / (width * spreads)
        for share, width in product(_CONTEXT_SHARES, _WIDTHS)
    ]
    best = max(options, key=lambda o: separation(np.exp(-o[0] * texture - o[1] * context), len(at)))
    return np.repeat(np.sqrt(best), _DIMENSIONS).astype(np.float32)


def separation(kernel: np.ndarray, first: int) -> float:
    """You, Hamsici and Martinez's criterion, for the kernel matrix of one class and then another.

    It is high where the classes lie far apart and have like covariances, as LDA assumes:
    Q = tr(S1 S2) / (tr S1^2 + tr S2^2) * |m1 - m2|^2
    """
    blocks = kernel[:first, :first], kernel[first:, first:], kernel[:first, first:]
    one, two, both = (
        np.square(k - k.mean(axis=0) - k.mean(axis=1, keepdims=True) + k.mean()).mean()
        for k in blocks
    )
    distance = blocks[0].mean() + blocks[1].mean() - 2 * blocks[2].mean()
    return float(both / (one + two + 1e-12) * distance)


def _density(values: np.ndarray) -> np.ndarray:
    """A kernel density estimate, at evenly spaced values."""
    low, high = DENSITY_SPAN
    pitch = (high - low) / (_BINS - 1)
    bins = np.rint((np.clip(values, low, high) - low) / pitch).astype(int)
    counts = np.bincount(bins, minlength=_BINS) / len(values)
    return gaussian_filter1d(counts, _BANDWIDTH / pitch) + 1e-4


def _rising(log_ratios: np.ndarray) -> np.ndarray:
    """Both densities die away in the tails, which are the surest values and not the least."""
    middle = _BINS // 2
    falling = np.minimum.accumulate(log_ratios[middle::-1])[::-1]
    return np.concatenate([falling[:-1], np.maximum.accumulate(log_ratios[middle:])])
