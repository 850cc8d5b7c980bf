"""Canonical time warping, the paper's baseline for aligning two performances."""

import numpy as np

from livetrack.analysis.warping import warp

ENERGY = 0.98
DIMENSIONS = 4
RIDGE = 0.1
ROUNDS = 20


def _reduced(rows: np.ndarray) -> np.ndarray:
    left, strengths, _ = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    count = np.searchsorted(np.cumsum(strengths**2), ENERGY * np.sum(strengths**2)) + 1
    return left[:, :count] * strengths[:count]


def _whitener(rows: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eigh(rows.T @ rows)
    return vectors / np.sqrt(values + RIDGE * values.mean())


def canonical_time_warping(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The path, by turns of canonical correlation analysis and DTW from a uniform start."""
    a, b = _reduced(a), _reduced(b)
    path = np.rint(np.linspace((0, 0), (len(a) - 1, len(b) - 1), max(len(a), len(b)))).astype(int)
    for _ in range(ROUNDS):
        x, y = a - a[path[:, 0]].mean(axis=0), b - b[path[:, 1]].mean(axis=0)
        x, y = x @ _whitener(x[path[:, 0]]), y @ _whitener(y[path[:, 1]])
        left, _, right = np.linalg.svd(x[path[:, 0]].T @ y[path[:, 1]], full_matrices=False)
        last, path = path, warp(x @ left[:, :DIMENSIONS], y @ right[:DIMENSIONS].T)[0]
        if np.array_equal(path, last):
            break
    return path
