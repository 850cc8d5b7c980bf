"""From annotations to examples: checked, completed, and cut down to what training needs."""

import operator
from collections.abc import Callable, Iterator
from itertools import groupby

import numpy as np

from livetrack.annotations.folder import Annotated, refuse
from livetrack.annotations.record import Annotation
from livetrack.detector.features import ORIENTATIONS
from livetrack.detector.template_finder import window_of
from livetrack.errors import AnnotationError, SourceError
from livetrack.shape.crop import cut
from livetrack.shape.similarity import as_points
from livetrack.training.grounds import are_outlines, outlined
from livetrack.training.pictures import both_ways
from livetrack.training.shapes import completed, mean_in_crop, odd_ones
from livetrack.training.views import CROP, Example

MIN_EXAMPLES, MAX_EXAMPLES = 6, 5000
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
            readings += both_ways(path, annotations, not outlines and number % cut_every == 0)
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


def _called(annotation: Annotation, point: int) -> str:
    names = annotation.names
    return f"the point {names[point][:40]!r}" if names else f"point {point}, counting from 0"


def _unseen_points(annotations: list[Annotation]) -> Iterator[str]:
    seen = np.array([np.isfinite(a.shape) & ~a.hidden for a in annotations])
    for point in np.flatnonzero(seen.sum(axis=0) < _LEAST_SEEN).tolist():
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
