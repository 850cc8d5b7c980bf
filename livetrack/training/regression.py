"""Ridge regression."""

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
