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
from livetrack.training.grounds import are_outlines, outlined, segmented
from livetrack.training.shapes import completed, mean_in_crop, odd_ones
from livetrack.training.views import CROP, Example

MIN_EXAMPLES, MAX_EXAMPLES = 6, 5000
_SPREAD = 28.0  # pixels that the points' RMS distance from their middle is cut down to
_SURROUNDINGS = 7.0  # spreads, each way
_SAME = 0.05  # spreads: two annotations of a picture this close are one, in two files
_LEAST_SPREAD = 2.0  # pixels
_MOST_CUT_OUT = 100  # a larger set has many grounds of its own
_LEAST_SEEN = 3  # examples that show each point


def load_examples(
    annotated: list[Annotated], keep_odd: bool = False, advance: Callable[[], object] = lambda: None
) -> list[Example]:
    """`advance` is called for each annotation."""
    if len(annotated) > MAX_EXAMPLES:
        raise AnnotationError(f"there are {len(annotated)} objects; the limit is {MAX_EXAMPLES}")
    readings: list[tuple[Annotation, Example, Example]] = []
    faults = []
    shapes = np.array([each.annotation.shape for each in annotated])
    outlines = are_outlines(shapes[np.isfinite(shapes).all(axis=1)])
    cut_every = 1 + (len(annotated) - 1) // _MOST_CUT_OUT
    for number, (path, group) in enumerate(groupby(annotated, key=lambda each: each.picture)):
        annotations = [each.annotation for each in group]
        try:
            readings += _both_ways(path, annotations, not outlines and number % cut_every == 0)
        except SourceError as error:
            faults.append(f"{annotations[0].place}: {error}")
        except AnnotationError as fault:
            faults.append(str(fault))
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
        f"{annotations[row].place}: the shape is far from all the others, most of all at "
        f"{_called(annotations[row], point)}; put it right, or add --keep-odd"
        for row, point in ([] if keep_odd else odd_ones(np.array([e.shape for e in examples])))
    ]
    refuse(faults)
    if outlines:
        examples = [e._replace(cutout=outlined(e.image.shape, e.shape)) for e in examples]
    return [example._replace(visible=example.visible & _inside(example)) for example in examples]


def _both_ways(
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


def _called(annotation: Annotation, point: int) -> str:
    names = annotation.names
    return f"the point {names[point][:40]!r}" if names else f"point {point}, counting from 0"


def _unseen_points(annotations: list[Annotation]) -> Iterator[str]:
    seen = np.array([np.isfinite(a.shape) & ~a.hidden for a in annotations])
    for point in np.flatnonzero(seen.sum(axis=0) < _LEAST_SEEN):
        yield (
            f"{annotations[seen[:, point].argmax()].place}: {_called(annotations[0], point)}: it "
            f"is visible in {seen[:, point].sum()} objects, and {_LEAST_SEEN} are needed"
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
