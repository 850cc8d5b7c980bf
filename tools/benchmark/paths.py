"""A photograph moved along a known path, and how far landmarks wobble on it."""

from typing import NamedTuple

import cv2
import numpy as np

from livetrack.shape import ibug
from livetrack.shape.similarity import Similarity
from tools import data

FPS, FRAMES, SKIPPED = 30, 120, 30
SIZE = (640, 480)
EYES = 90
NOISE = 5


class Path(NamedTuple):
    shift: float  # pixels
    roll: float  # degrees
    zoom: float
    frequency: float  # Hz


PATHS = {"rest": Path(0, 0, 0, 0), "sway": Path(25, 6, 0.05, 0.4), "shake": Path(60, 12, 0.08, 1.5)}


def motions(path: Path) -> list[Similarity]:
    """For each frame, the transform from a face centred on 0 to the frame."""
    theta = 2 * np.pi * path.frequency * np.arange(FRAMES) / FPS
    shifts = complex(*SIZE) / 2 + path.shift * (np.sin(theta) + 0.5j * np.sin(1.3 * theta))
    rolls = np.radians(path.roll) * np.sin(0.8 * theta)
    linears = (1 + path.zoom * np.sin(0.6 * theta)) * np.exp(1j * rolls)
    return [Similarity(*pair) for pair in zip(linears.tolist(), shifts.tolist(), strict=True)]


def film(photograph: np.ndarray, shape: np.ndarray, moves: list[Similarity]) -> list[np.ndarray]:
    """Noisy frames of the photograph, scaled so that the eye corners of `shape` are EYES apart."""
    scale = EYES / float(data.eye_distance(shape))
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    scaled = cv2.resize(photograph, None, None, scale, scale, method)
    centred = Similarity(1, -shape.mean() * scale)
    cv2.setRNGSeed(0)
    noise = np.empty((*SIZE[::-1], 3), np.int16)
    frames = []
    for move in moves:
        matrix = move.after(centred).matrix()
        frame = cv2.warpAffine(scaled, matrix, SIZE, borderMode=cv2.BORDER_REPLICATE)
        frames.append(
            cv2.add(frame, cv2.randn(noise, np.zeros(3), np.full(3, float(NOISE))), dtype=cv2.CV_8U)
        )
    return frames


def wobble(shapes: np.ndarray, moves: list[Similarity]) -> float:
    """The inner points' RMS distance from their own means, on the face. NaN if it was ever lost."""
    on_face = np.array([move.undo(shape) for shape, move in zip(shapes, moves, strict=True)])
    return float(100 * np.sqrt(on_face[SKIPPED:, ibug.INNER].var(axis=0).mean()) / EYES)
