"""From annotations to examples: checked, completed, and cut down to what training needs."""

import operator
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np

from livetrack.annotations.folder import Annotated, refuse
from livetrack.annotations.record import Annotation
from livetrack.capture.files import read_picture
from livetrack.detector.features import ORIENTATIONS
from livetrack.detector.template_finder import window_of
from livetrack.errors import AnnotationError, SourceError
from livetrack.shape.crop import cut
from livetrack.shape.similarity import as_points, resampling
from livetrack.training.shapes import completed, mean_in_crop, odd_ones
from livetrack.training.views import CROP, Example

MIN_EXAMPLES, MAX_EXAMPLES = 6, 5000
_SPREAD = 28.0  # pixels that the points' RMS distance from their middle is cut down to
_SURROUNDINGS = 7.0  # spreads, each way
_SAME = 0.05  # spreads: two annotations of a picture this close are one, in two files
_LEAST_SEEN = 3  # examples that show each point


def load_examples(
    annotated: list[Annotated], keep_odd: bool = False, advance: Callable[[], object] = lambda: None
) -> list[Example]:
    """`advance` is called for each annotation."""
    if len(annotated) > MAX_EXAMPLES:
        raise AnnotationError(f"there are {len(annotated)} objects; the limit is {MAX_EXAMPLES}")
    readings: list[tuple[Annotation, Example, Example]] = []
    faults = []
    for path, group in groupby(annotated, key=lambda each: each.picture):
        annotations = [each.annotation for each in group]
        try:
            readings += _both_ways(path, annotations)
        except SourceError as error:
            faults.append(f"{annotations[0].place}: {error}")
        for _ in annotations:
            advance()
    refuse(faults)
    if len(readings) < MIN_EXAMPLES:
        raise AnnotationError(f"{MIN_EXAMPLES} objects are needed, and {len(readings)} were found")
    annotations, as_shown, as_stored = map(list, zip(*readings, strict=True))
    refuse(list(_unseen_points(annotations)))
    # Some tools obey a picture's EXIF rotation and some do not, and the file does not say which.
    ways = [as_shown] if all(map(operator.is_, as_shown, as_stored)) else [as_shown, as_stored]
    examples = max(map(_completed, ways), key=_coherence if len(ways) > 1 else len)
    faults = [
        f"{annotation.place}: most of the points lie outside the picture"
        for annotation, example in zip(annotations, examples, strict=True)
        if _inside(example).mean() < 0.5
    ]
    faults += [
        f"{annotations[row].place}: the shape is far from all the others, most of all at point "
        f"{point}, counting from 0; put it right, or add --keep-odd"
        for row, point in ([] if keep_odd else odd_ones(np.array([e.shape for e in examples])))
    ]
    refuse(faults)
    return [example._replace(visible=example.visible & _inside(example)) for example in examples]


def _both_ways(
    path: Path, annotations: list[Annotation]
) -> Iterator[tuple[Annotation, Example, Example]]:
    """Each object, if its points refer to the picture as it is shown, and as it is stored."""
    shown = read_picture(path, cv2.IMREAD_GRAYSCALE)
    stored = read_picture(path, cv2.IMREAD_GRAYSCALE | cv2.IMREAD_IGNORE_ORIENTATION)
    taken: list[np.ndarray] = []
    for annotation in annotations:
        shape = annotation.in_pixels(shown)
        known = np.isfinite(shape)
        if any(np.abs(np.nan_to_num(shape - s)).max() < _SAME * shape[known].std() for s in taken):
            continue
        taken.append(shape)
        example = other = _example(path, shown, shape, annotation.hidden)
        if not np.array_equal(shown, stored):
            turned = _turned_like(shown, stored, annotation.in_pixels(stored))
            other = _example(path, shown, turned, annotation.hidden)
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


def _example(path: Path, image: np.ndarray, shape: np.ndarray, hidden: np.ndarray) -> Example:
    known = np.isfinite(shape)
    spread, middle = float(shape[known].std()), as_points(shape[known].mean(keepdims=True))[0]
    size, reach = np.array(image.shape[::-1]), _SURROUNDINGS * spread + 2
    x0, y0 = np.clip(middle - reach, 0, np.maximum(size - 2 * reach, 0)).astype(int)
    x1, y1 = np.clip(middle + reach, 2 * reach, None).astype(int)
    window = image[y0:y1, x0:x1]
    scale = min(max(spread / _SPREAD, 1), *window.shape)
    small = cv2.resize(window, None, None, 1 / scale, 1 / scale, cv2.INTER_AREA)
    inner = resampling(scale, complex(x0, y0)).undo(shape)
    return Example(path.name, small, inner, known, known & ~hidden, scale)


def _unseen_points(annotations: list[Annotation]) -> Iterator[str]:
    seen = np.array([np.isfinite(a.shape) & ~a.hidden for a in annotations])
    for point in np.flatnonzero(seen.sum(axis=0) < _LEAST_SEEN):
        yield (
            f"{annotations[seen[:, point].argmax()].place}: point {point}, counting from 0, is "
            f"visible in {seen[:, point].sum()} objects, and {_LEAST_SEEN} are needed"
        )


def _completed(examples: list[Example]) -> list[Example]:
    shapes = completed(np.array([example.shape for example in examples]))
    return [e._replace(shape=shape) for e, shape in zip(examples, shapes, strict=True)]


def _coherence(examples: list[Example]) -> float:
    """How alike the examples look once their shapes are laid on each other."""
    reference = mean_in_crop(np.array([example.shape for example in examples]))
    windows = np.array([window_of(cut(e.image, reference.onto(e.shape), CROP)) for e in examples])
    cells = windows.reshape(len(windows), -1, ORIENTATIONS)
    patterns = (cells - cells.mean(axis=1, keepdims=True)).reshape(windows.shape)
    patterns /= np.linalg.norm(patterns, axis=1, keepdims=True) + 1
    return float(np.linalg.norm(patterns.mean(axis=0)) * np.mean(list(map(_inside, examples))))


def _inside(example: Example) -> np.ndarray:
    points = as_points(example.shape)
    return np.asarray(((points > -1) & (points < example.image.shape[::-1])).all(axis=1))
