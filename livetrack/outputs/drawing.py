"""Draws faces on a picture."""

import math
from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from livetrack.result import Face, Gaze, Result
from livetrack.shape import ibug
from livetrack.shape.image import checked_image

_OPEN = (ibug.JAW, ibug.RIGHT_BROW, ibug.LEFT_BROW, ibug.NOSE_BRIDGE, ibug.NOSE_BASE)
_CLOSED = (ibug.RIGHT_EYE, ibug.LEFT_EYE, ibug.OUTER_LIPS, ibug.INNER_LIPS)
_SEEN, _HIDDEN, _LINE = (80, 255, 80), (60, 60, 255), (255, 220, 120)
_MESH, _EYES = (235, 235, 235), (0, 220, 255)
_GAZE_LENGTH = 0.5  # of the face's size
_SHIFT = 4  # OpenCV takes coordinates in sixteenths of a pixel


def draw(frame: np.ndarray, result: Result | Face | Iterable[Face]) -> np.ndarray:
    """Draw each face's id, confidence, outlines, landmarks, irises, gaze and any mesh.

    A landmark is green if it is visible, and red if it is hidden.

    Parameters
    ----------
    frame : (height, width, 3) or (height, width) uint8 array
        BGR or grey. It is left as it is. A `Result` of another size is scaled to fit it.
    result : Result, Face or list of Face
        From `Tracker.update`, `subscribe` or `detect`.

    Returns
    -------
    picture : (height, width, 3) uint8 array
        BGR.
    """
    frame, scale = checked_image(frame), np.ones(2)
    canvas = cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR) if frame.ndim == 2 else frame[..., :3].copy()
    if isinstance(result, Result):
        if result.size:
            scale = np.divide(frame.shape[1::-1], result.size)
        result = result.faces
    for face in [result] if isinstance(result, Face) else result:
        if not isinstance(face, Face):
            raise TypeError(f"expected a Result or faces, but got {type(result).__name__}")
        _draw_face(canvas, face, scale)
    return canvas


def _draw_face(canvas: np.ndarray, face: Face, scale: np.ndarray) -> None:
    def placed(points: np.ndarray) -> np.ndarray:
        return (points[:, :2] + 0.5) * scale - 0.5

    points = placed(face.landmarks)
    span = float(np.ptp(points, axis=0).max())
    width, dot = max(1, round(span / 250)), max(2, round(span / 65))
    if face.mesh is not None:
        _dots(canvas, placed(face.mesh), _MESH, max(1, dot // 2))
    if face.pose:
        fixed = _fixed(points)
        for parts, closed in ((_OPEN, False), (_CLOSED, True)):
            _lines(canvas, [fixed[part] for part in parts], _LINE, width, closed)
    _dots(canvas, points[face.visible > 0.5], _SEEN, dot)
    _dots(canvas, points[face.visible <= 0.5], _HIDDEN, dot)
    # Without a gaze the eyes are shut or covered, and the irises are a guess.
    if face.irises is not None and face.gaze:
        irises = placed(face.irises)
        ends = irises + _GAZE_LENGTH * span * _direction(face.gaze)
        _lines(canvas, list(_fixed(np.stack([irises, ends], axis=1))), _EYES, width)
        _dots(canvas, irises, _EYES, dot + 1)
    x, y = points.min(axis=0).tolist()
    corner = max(round(x), 0), max(round(y - span / 12), 14 * width)
    label, font = f"{face.id}: {face.confidence:.2f}", cv2.FONT_HERSHEY_SIMPLEX
    cv2.putText(canvas, label, corner, font, 0.5 * width, _SEEN, width, cv2.LINE_AA)


def _direction(gaze: Gaze) -> np.ndarray:
    """In the picture, where the person's left is on the right."""
    yaw, pitch = math.radians(gaze.yaw), math.radians(gaze.pitch)
    return np.array([math.sin(yaw) * math.cos(pitch), -math.sin(pitch)])


def _fixed(points: np.ndarray) -> np.ndarray:
    return np.rint(points * (1 << _SHIFT)).astype(np.int32)


def _lines(
    canvas: np.ndarray,
    lines: Sequence[np.ndarray],
    colour: tuple[int, int, int],
    width: int,
    closed: bool = False,
) -> None:
    cv2.polylines(canvas, lines, closed, colour, width, cv2.LINE_AA, _SHIFT)


def _dots(canvas: np.ndarray, points: np.ndarray, colour: tuple[int, int, int], size: int) -> None:
    """A very short line is a dot, and one call draws them all. The thinnest needs some length."""
    reach = np.array([[-0.5, 0], [0.5, 0]]) * (size == 1)
    _lines(canvas, list(_fixed(points[:, None] + reach)), colour, size)
