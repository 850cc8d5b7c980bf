"""Dynamic time warping of two whole sequences, in time and memory that grow with their length."""

import numpy as np

_EXACT_UP_TO = 400  # frames; longer sequences are searched near the path of their halves
_RADIUS = 40
_FIXED = 1e9


def warp(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, float]:
    """The cheapest monotone (steps, 2) path from the first rows of `a` and `b` to their last.

    Also its cost: the sum of the distances between the rows that it pairs.
    """
    low, high = np.zeros(len(a), int), np.full(len(a), len(b))
    if min(len(a), len(b)) > _EXACT_UP_TO:
        coarse = warp(_halved(a), _halved(b))[0]
        rows = np.arange(len(a)) // 2
        first = np.searchsorted(coarse[:, 0], rows - _RADIUS // 2)
        last = np.searchsorted(coarse[:, 0], rows + _RADIUS // 2, side="right") - 1
        low = np.maximum(2 * coarse[first, 1] - _RADIUS, 0)
        high = np.minimum(2 * coarse[last, 1] + _RADIUS, len(b))
    totals: list[np.ndarray] = []
    for i, (start, stop) in enumerate(zip(low.tolist(), high.tolist(), strict=True)):
        costs = np.linalg.norm(b[start:stop] - a[i], axis=1)
        above = np.full(stop - start + 1, np.inf)  # from column start - 1
        if i == 0:
            above[0] = 0
        else:
            shared = totals[-1][max(start - 1 - low[i - 1], 0) :]
            offset = max(low[i - 1] - start + 1, 0)
            above[offset : offset + len(shared)] = shared
        # D[j] = c[j] + min(entry[j], D[j - 1]), unrolled into a running minimum
        sums = costs.cumsum()
        entry = np.minimum(above[1:], above[:-1])
        totals.append(sums + np.minimum.accumulate(entry - (sums - costs)))
    return _trace(totals, low.tolist(), len(b)), float(totals[-1][-1])


def steadied(path: np.ndarray, certainty: np.ndarray) -> np.ndarray:
    """The path at an even pace wherever its steps are uncertain, with the same ends.

    A step's `certainty` is its weight against a change in the lead of one sequence over the other.
    """
    from scipy.linalg import solveh_banded

    along, lead = path.sum(axis=1), path[:, 0] - path[:, 1]
    weights, stiffness = np.concatenate([[_FIXED], certainty[1:-1], [_FIXED]]), 1 / np.diff(along)
    # Minimises sum_i w_i (x_i - lead_i)^2 + sum_i stiffness_i (x_i+1 - x_i)^2
    bands = [np.append(0, -stiffness), weights + np.convolve(stiffness, (1, 1))]
    lead = solveh_banded(bands, weights * lead)
    line = np.column_stack([along + lead, along - lead]) / 2
    # A step for each frame of whichever sequence is moving faster
    travel = np.append(0, np.diff(line, axis=0).max(axis=1).cumsum())
    stops = np.linspace(0, travel[-1], int(travel[-1]) + 2)
    cells = np.column_stack([np.interp(stops, travel, each) for each in line.T])
    return np.unique(np.rint(cells).astype(int), axis=0)


def _halved(rows: np.ndarray) -> np.ndarray:
    return (rows[::2] + rows[np.minimum(np.arange(1, len(rows) + 1, 2), len(rows) - 1)]) / 2


def _trace(totals: list[np.ndarray], low: list[int], columns: int) -> np.ndarray:
    def total(cell: tuple[int, int]) -> float:
        i, j = cell
        return totals[i][j - low[i]] if i >= 0 and 0 <= j - low[i] < len(totals[i]) else np.inf

    path = [(len(totals) - 1, columns - 1)]
    while path[-1] != (0, 0):
        i, j = path[-1]
        path.append(min((i - 1, j - 1), (i - 1, j), (i, j - 1), key=total))
    return np.array(path[::-1])
