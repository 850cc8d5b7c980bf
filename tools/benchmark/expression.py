"""How much of an expression a tracker keeps, judged against MediaPipe."""

from typing import NamedTuple

import numpy as np

from livetrack.shape import ibug
from tools import data


class Kept(NamedTuple):
    slope: float
    correlation: float
    lag: float  # frames


def lip_gap(shapes: np.ndarray) -> np.ndarray:
    return _gap(shapes, ibug.UPPER_LIP, ibug.LOWER_LIP)


def lid_gap(shapes: np.ndarray) -> np.ndarray:
    return _gap(shapes, ibug.UPPER_LIDS, ibug.LOWER_LIDS)


def _gap(shapes: np.ndarray, upper: list[int], lower: list[int]) -> np.ndarray:
    return np.abs(shapes[..., upper] - shapes[..., lower]).mean(axis=-1) / data.eye_distance(shapes)


def kept(ours: np.ndarray, theirs: np.ndarray) -> Kept:
    """Regress our gap on the peer's and its derivative. NaN marks frames with no face."""
    # ours(t) = slope * theirs(t - lag) = slope * (theirs - lag * theirs')
    design = np.column_stack([theirs, np.gradient(theirs), np.ones_like(theirs)])
    both = np.isfinite(design.sum(axis=1) + ours)
    slope, rate, _ = np.linalg.lstsq(design[both], ours[both])[0]
    return Kept(slope, np.corrcoef(ours[both], theirs[both])[0, 1], -rate / slope)
