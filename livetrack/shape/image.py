"""What counts as a picture."""

import numpy as np

from livetrack.limits import MAX_PIXELS, TOO_LARGE


def checked_image(image: object) -> np.ndarray:
    """A BGR or grey picture as OpenCV takes it."""
    expected = "expected a uint8 array of shape (height, width, 3) in BGR order, or (height, width)"
    if not isinstance(image, np.ndarray):
        raise TypeError(f"{expected}, but got {type(image).__name__}")
    if image.dtype != np.uint8:
        raise TypeError(f"{expected}, but its dtype is {image.dtype}")
    if image.ndim < 2 or image.shape[2:] not in ((), (1,), (3,), (4,)) or not image.size:
        raise ValueError(f"{expected}, but its shape is {image.shape}")
    if image.shape[0] * image.shape[1] > MAX_PIXELS:
        raise ValueError(f"the picture, of shape {image.shape}, {TOO_LARGE}")
    return image[..., 0] if image.shape[2:] == (1,) else image
