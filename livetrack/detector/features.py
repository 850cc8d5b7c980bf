"""What KLDA's local detectors see: the texture at a point, and its context.

Arrays hold their patches on the last axis, so that each step is one pass over contiguous memory.
"""

from typing import Any

import cv2
import numpy as np

ORIENTATIONS = 8
_SIDE = 14  # samples across a patch: 12, and a rim for the gradients
_CONTEXT = 2.5  # times the texture's patch
_AXIS = np.arange(_SIDE) - (_SIDE - 1) / 2
_GRID = (_AXIS + 1j * _AXIS[:, None]).reshape(-1, 1).astype(np.complex64)
_ANGLES = 2 * np.pi * np.arange(ORIENTATIONS) / ORIENTATIONS
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES), np.full(ORIENTATIONS, -0.7)])
_DIRECTIONS = _DIRECTIONS.astype(np.float32)
_ROW = 32000  # cv2.remap's maps must be narrower than 2^15
_FLAT = 0.15  # in deviations of the crop: a patch flatter than this is not stretched further


def _pooling(length: int, cells: int) -> np.ndarray:
    """(cells^2, length^2): overlapping triangular windows."""
    pitch = length / cells
    away = np.abs(np.arange(length) + 0.5 - pitch * (np.arange(cells)[:, None] + 0.5))
    window = np.maximum(1 - away / pitch, 0)
    window /= window.sum(axis=1, keepdims=True)
    return np.kron(window, window).astype(np.float32)


_CELLS, _PIXELS, _BLOCKS = _pooling(_SIDE - 2, 4), _pooling(_SIDE, 5), _pooling(_SIDE, 10)
TEXTURE = len(_PIXELS) + ORIENTATIONS * len(_CELLS)
"""How many of the features, at the start, are the texture's. The rest are the context's."""
LENGTH = TEXTURE + 25 + ORIENTATIONS * len(_CELLS)


def expit(log_odds: Any) -> Any:
    """The logistic function."""
    return 0.5 + 0.5 * np.tanh(0.5 * log_odds)


def standardised(crop: np.ndarray) -> np.ndarray:
    """A grey crop as floats, whatever its exposure."""
    mean, deviation = cv2.meanStdDev(crop)
    return (crop - np.float32(mean.item())) * np.float32(1 / (deviation.item() + 4))


def describe(image: np.ndarray, points: np.ndarray, pitch: float, turns: np.ndarray) -> np.ndarray:
    """(n, features) round complex `points`, from samples `pitch` apart and turned by `turns`."""
    near, wide = (_patches(image, points, step, turns) for step in (pitch, _CONTEXT * pitch))
    pixels = _PIXELS @ near
    pixels -= pixels.mean(axis=0)
    parts = [0.5 * _unit(pixels, 5 * _FLAT), _edges(near), _self_similarity(wide), _edges(wide)]
    return np.concatenate(parts).T


def oriented(across: np.ndarray, down: np.ndarray) -> np.ndarray:
    """(ORIENTATIONS, ...): how strongly the brightness rises in each direction."""
    gradients = np.stack([across, down, np.sqrt(across * across + down * down)])
    strengths = _DIRECTIONS @ gradients.reshape(3, -1)
    return np.maximum(strengths, 0, out=strengths).reshape(ORIENTATIONS, *across.shape)


def _patches(image: np.ndarray, points: np.ndarray, pitch: float, turns: np.ndarray) -> np.ndarray:
    blurred = cv2.GaussianBlur(image, (2 * round(pitch) + 1,) * 2, 0.45 * pitch)
    places = _GRID * (pitch * turns).astype(np.complex64) + points.astype(np.complex64)
    # One row at a time, or OpenCV would wake its thread pool.
    row = places.view(np.float32).reshape(1, -1, 2)
    samples = [
        cv2.remap(blurred, row[:, at : at + _ROW], None, 1, None, cv2.BORDER_REPLICATE)
        for at in range(0, places.size, _ROW)
    ]
    return np.concatenate(samples, axis=1).reshape(places.shape)


def _edges(patches: np.ndarray) -> np.ndarray:
    grid = patches.reshape(_SIDE, _SIDE, -1)
    strengths = oriented(grid[1:-1, 2:] - grid[1:-1, :-2], grid[2:, 1:-1] - grid[:-2, 1:-1])
    cells = np.sqrt(_CELLS @ strengths.reshape(ORIENTATIONS, _CELLS.shape[1], -1))
    cells -= 0.5 * cells.mean(axis=0)  # noise has every orientation
    return _unit(cells.reshape(-1, grid.shape[2]), 2 * _FLAT)


def _self_similarity(patches: np.ndarray) -> np.ndarray:
    """The paper's context feature: how like the middle block each of the 5x5 blocks is."""
    blocks = (_BLOCKS @ patches).reshape(5, 2, 5, 2, -1)
    distances = np.square(blocks - blocks[2:3, :, 2:3]).sum(axis=(1, 3)).reshape(25, -1)
    return 0.25 * np.exp(distances / (-_FLAT - distances.mean(axis=0)))


def _unit(columns: np.ndarray, floor: float) -> np.ndarray:
    return columns / np.sqrt(np.einsum("ij,ij->j", columns, columns) + floor**2)
