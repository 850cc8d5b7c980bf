"""Draws faces on a picture."""

from collections.abc import Iterable

import cv2
import numpy as np

from livetrack.result import Face
from livetrack.shape import ibug

_OPEN = (ibug.JAW, ibug.RIGHT_BROW, ibug.LEFT_BROW, ibug.NOSE_BRIDGE, ibug.NOSE_BASE)
_CLOSED = (ibug.RIGHT_EYE, ibug.LEFT_EYE, ibug.OUTER_LIPS, ibug.INNER_LIPS)
_SEEN, _HIDDEN, _LINE = (80, 255, 80), (60, 60, 255), (255, 220, 120)
_SHIFT = 4  # OpenCV takes coordinates in sixteenths of a pixel


def draw(image: np.ndarray, faces: Iterable[Face]) -> np.ndarray:
    """A copy of a BGR picture with outlines, ids, and points: green if visible, red if hidden."""
    canvas = image.copy()
    for face in faces:
        points = np.rint(face.landmarks * (1 << _SHIFT)).astype(np.int32)
        span = float(np.ptp(face.landmarks, axis=0).max())
        width = max(1, round(span / 250))
        for parts, closed in ((_OPEN, False), (_CLOSED, True)) if face.pose else ():
            cv2.polylines(
                canvas, [points[part] for part in parts], closed, _LINE, width, cv2.LINE_AA, _SHIFT
            )
        # A line of no length is a dot, and one call draws them all.
        for seen, colour in ((face.visible > 0.5, _SEEN), (face.visible <= 0.5, _HIDDEN)):
            dots = list(points[seen, None].repeat(2, axis=1))
            cv2.polylines(
                canvas, dots, False, colour, max(round(span / 65), 2), cv2.LINE_AA, _SHIFT
            )
        corner = (face.landmarks.min(axis=0) - (0, span / 12)).astype(int).tolist()
        label = f"{face.id}: {face.confidence:.2f}"
        cv2.putText(
            canvas, label, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.5 * width, _SEEN, width, cv2.LINE_AA
        )
    return canvas
