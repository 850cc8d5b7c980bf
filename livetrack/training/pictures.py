"""Cuts each annotated object, with its surroundings, out of its picture."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from livetrack.annotations.record import Annotation
from livetrack.capture.files import read_picture
from livetrack.shape.similarity import as_points, resampling
from livetrack.training.grounds import segmented
from livetrack.training.views import Example

_SPREAD = 28.0  # pixels that the points' RMS distance from their middle is cut down to
_SURROUNDINGS = 7.0  # spreads, each way
_SAME = 0.05  # spreads: two annotations of a picture this close are one, in two files
_LEAST_SPREAD = 2.0  # pixels


def both_ways(
    path: Path, annotations: list[Annotation], cut_out: bool
) -> Iterator[tuple[Annotation, Example, Example]]:
    """Each object, if its points refer to the picture as it is shown, and as it is stored."""
    shown = read_picture(path, cv2.IMREAD_GRAYSCALE)
    stored = read_picture(path, cv2.IMREAD_GRAYSCALE | cv2.IMREAD_IGNORE_ORIENTATION)
    colour = read_picture(path) if cut_out else None
    taken: list[np.ndarray] = []
    for annotation in annotations:
        if not (annotation.fits(shown) or annotation.fits(stored)):
            raise annotation.place.fault(
                "the points were marked at {:g}x{:g}, ".format(*annotation.size or ())
                + f"and {path} is {shown.shape[1]}x{len(shown)}: it has been cropped, stretched or "
                "turned, so give the picture as it was"
            )
        shape = annotation.in_pixels(shown)
        if (spread := np.nanstd(shape)) < _LEAST_SPREAD:
            raise annotation.place.fault(
                "the points lie within a few pixels: give them in pixels, or as shares of the "
                "picture from 0 to 1"
            )
        gaps = (np.abs(shape - earlier) for earlier in taken)
        if any((gap < _SAME * spread).any() and not (gap >= _SAME * spread).any() for gap in gaps):
            continue
        taken.append(shape)
        example = other = _example(path, shown, colour, shape, annotation.hidden)
        if not np.array_equal(shown, stored):
            turned = _turned_like(shown, stored, annotation.in_pixels(stored))
            other = _example(path, shown, colour, turned, annotation.hidden)
        yield annotation, example, other


def _turned_like(shown: np.ndarray, stored: np.ndarray, shape: np.ndarray) -> np.ndarray:
    """Transposing and flipping in turn passes through all eight of EXIF's orientations."""
    for step in range(8):
        if np.array_equal(shown, stored):
            break
        if step % 2:
            stored, shape = stored[::-1], 1j * (len(stored) - 1) + shape.conj()
        else:
            stored, shape = stored.T, 1j * shape.conj()
    return shape


def _example(
    path: Path, image: np.ndarray, colour: np.ndarray | None, shape: np.ndarray, hidden: np.ndarray
) -> Example:
    known = np.isfinite(shape)
    spread, middle = float(shape[known].std()), as_points(shape[known].mean(keepdims=True))[0]
    size, reach = np.array(image.shape[::-1]), _SURROUNDINGS * spread + 2
    x0, y0 = np.clip(middle - reach, 0, np.maximum(size - 2 * reach, 0)).astype(int)
    x1, y1 = np.clip(middle + reach, 2 * reach, None).astype(int)
    window = image[y0:y1, x0:x1]
    scale = min(max(spread / _SPREAD, 1), *window.shape)
    small = cv2.resize(window, None, None, 1 / scale, 1 / scale, cv2.INTER_AREA)
    inner = resampling(scale, complex(x0, y0)).undo(shape)
    cutout = None
    if colour is not None:
        tinted = cv2.resize(colour[y0:y1, x0:x1], None, None, 1 / scale, 1 / scale, cv2.INTER_AREA)
        cutout = segmented(tinted, inner[known & ~hidden])
    return Example(path.name, small, inner, known, known & ~hidden, scale, cutout)
