"""Frames, made small enough to send."""

import cv2
import numpy as np

_WIDEST = 1280


def for_screen(image: np.ndarray) -> np.ndarray:
    scale = _WIDEST / max(image.shape)
    return (
        image
        if scale >= 1 or min(image.shape[:2]) * scale < 1
        else cv2.resize(image, None, None, scale, scale)
    )


def as_jpeg(image: np.ndarray) -> bytes:
    return cv2.imencode(".jpg", for_screen(image), [cv2.IMWRITE_JPEG_QUALITY, 82])[1].tobytes()
