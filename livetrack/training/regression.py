"""Ridge regression, and its kin for sizes."""

import numpy as np


def ridge(
    samples: np.ndarray, targets: np.ndarray, penalty: float
) -> tuple[np.ndarray, np.ndarray]:
    """The (features + 1, outputs) map, whose last row is a constant; and what it leaves."""
    centre, typical = samples.mean(axis=0), targets.mean(axis=0)
    centred, targets = samples - centre, (targets - typical).astype(np.float32)
    gram = centred.T @ centred + penalty * len(centred) * np.eye(len(centre), dtype=np.float32)
    slopes = np.linalg.solve(gram, centred.T @ targets)
    constant = (typical - centre @ slopes).astype(np.float32)
    return np.vstack([slopes, constant]), targets - centred @ slopes


def log_linear(samples: np.ndarray, sizes: np.ndarray, penalty: float) -> np.ndarray:
    """The weights, with a constant last, for which exp(weights . sample) is the mean size.

    It is gamma regression, by Fisher scoring. Regressing on the logarithm would give the typical
    size, and overlook the rare large ones.
    """
    targets = np.log(sizes + 0.1)
    for _ in range(12):
        weights = ridge(samples, targets[:, None], penalty)[0][:, 0]
        logs = samples @ weights[:-1] + weights[-1]
        targets = logs + np.minimum(sizes * np.exp(-logs), 30) - 1
    return weights
