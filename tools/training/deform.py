"""New face shapes from old: shut eyes, dropped jaws, and smooth warps of the whole crop."""

from collections.abc import Callable

import cv2
import numpy as np

from livetrack.shape import ibug
from livetrack.shape.similarity import Similarity, as_points
from tools.training.faces import CROP, Example, reference


def close_eyes(example: Example, rng: np.random.Generator) -> Example:
    """Draw one upper lid, or both, down over the eye."""
    image, shape = example.image.copy(), example.shape.copy()
    eyes = [ibug.RIGHT_EYE, ibug.LEFT_EYE]
    closure = min(rng.uniform(0.5, 1.5), 0.97)
    for eye in eyes if rng.random() < 0.6 else [eyes[rng.integers(2)]]:
        _close_eye(image, shape, eye, closure)
    return Example(image, shape)


def _close_eye(image: np.ndarray, shape: np.ndarray, eye: range, closure: float) -> None:
    # In this frame the corners are at 0 and 1.
    frame = Similarity(shape[eye[3]] - shape[eye[0]], shape[eye[0]])
    if abs(frame.linear) < 8:
        return
    outline = frame.undo(shape[eye])
    upper, lower = outline[:4], outline[[0, 5, 4, 3]]
    middle, reach = shape[eye].mean(), 0.8 * abs(frame.linear)
    columns = np.arange(max(int(middle.real - reach), 0), min(middle.real + reach, image.shape[1]))
    rows = np.arange(max(int(middle.imag - reach), 0), min(middle.imag + reach, image.shape[0]))
    if not (len(rows) and len(columns)):
        return
    z = frame.undo(columns + 1j * rows[:, None])
    top = np.interp(z.real, upper.real, upper.imag)
    bottom = np.maximum(np.interp(z.real, lower.real, lower.imag), top + 1e-3)
    drop = closure * (bottom - top)
    # The skin above stretches, the lashes move whole, and what still shows of the eye stays put.
    lift = drop * np.clip((z.imag - top + 0.25) / (drop + 0.19), 0, 1) * (z.imag < top + drop)
    source = as_points(frame.apply(z - 1j * lift)).astype("f4")
    patch = cv2.remap(image, source, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    image[np.ix_(rows.astype(int), columns.astype(int))] = patch
    lids = outline[1:3]
    fall = closure * (np.interp(lids.real, lower.real, lower.imag) - lids.imag)
    shape[eye[1:3]] = frame.apply(lids + 1j * fall)


def open_mouth(
    field: np.ndarray, shape: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Drop the jaw of a mouth that is already ajar, in the upright crop that `field` reads."""
    upper, lower = shape[ibug.UPPER_LIP].mean(), shape[ibug.LOWER_LIP].mean()
    gap = float(lower.imag - upper.imag)
    if gap < 2.5:
        return field, shape
    amount, width = min(rng.uniform(0.3, 1.8) * gap, 11), rng.uniform(12, 22)

    def drop(z: np.ndarray) -> np.ndarray:
        return amount * np.exp(-0.5 * ((z.real - float(upper.real)) / width) ** 2)

    opened = shape + 1j * drop(shape) * np.clip((shape.imag - upper.imag) / gap, 0, 1)
    fall = drop(field)
    return field - 1j * fall * np.clip(
        (field.imag - float(upper.imag)) / (gap + fall), 0, 1
    ), opened


class RandomWarp:
    """Gaussian bumps on the brows, nose, mouth and jaw, and a stretch of the whole face."""

    # (landmark, radius, typical displacement), in crop pixels
    _BUMPS = (
        (19, 7, 1.3), (24, 7, 1.3), (48, 8, 1.3), (54, 8, 1.3), (57, 9, 1.1), (30, 13, 1.5),
        (8, 17, 2.2), (3, 17, 2.0), (13, 17, 2.0), (27, 24, 2.2), (51, 26, 2.2),
    )  # fmt: skip

    def __init__(self, size: int) -> None:
        landmarks, self._radii, moves = np.array(self._BUMPS).T
        self._centres = reference().shape[landmarks.astype(int)]
        self._moves = np.append(moves, 0.035)
        axis = (np.arange(size) + 0.5) * CROP / size - 0.5
        self._grid = (axis + 1j * axis[:, None]).astype(np.complex64)
        self._grid_basis = self._basis(self._grid.ravel()).astype(np.complex64)

    def _basis(self, z: np.ndarray) -> np.ndarray:
        bumps = np.exp(-0.5 * (np.abs(z[:, None] - self._centres) / self._radii) ** 2)
        return np.column_stack([bumps, (z - reference().centre).conj()])

    def draw(
        self, rng: np.random.Generator
    ) -> tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]:
        """Where each output pixel is read from, and where a shape ends up, both in crop pixels."""
        weights = (
            rng.uniform(0, 0.7) * self._moves * (rng.normal(size=(len(self._moves), 2)) @ (1, 1j))
        )

        def carry(shape: np.ndarray) -> np.ndarray:
            moved = shape
            for _ in range(3):
                moved = shape - self._basis(moved) @ weights
            return moved

        field = self._grid_basis @ weights.astype(np.complex64)
        return self._grid + field.reshape(self._grid.shape), carry
