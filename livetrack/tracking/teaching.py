"""Records a gesture's example from frames, and makes gestures of a file's examples."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from livetrack.behaviour.gesture import Example, Gesture
from livetrack.behaviour.gesture_file import read_examples
from livetrack.detector.model import Model
from livetrack.errors import GestureError
from livetrack.result import Result
from livetrack.shape.similarity import as_complex
from livetrack.tracking.texture import regions_for, texture_at

_MAX_GAP = 0.3  # seconds


def record_example(model: Model, tracked: Iterable[tuple[np.ndarray, Result]]) -> Example:
    """The first face's performance in frames and their results."""
    seen, people = [], set()
    for image, result in tracked:
        if result.faces:
            people.add(result.faces[0].id)
            shape = as_complex(result.faces[0].landmarks)
            seen.append((result.t, shape, texture_at(model, image, shape)))
    if not seen:
        raise GestureError("there is no face in that span")
    example = Example(*map(np.array, zip(*seen, strict=True)))
    if len(people) > 1 or np.diff(example.t).max(initial=0) > _MAX_GAP:
        raise GestureError("the face was lost during the gesture; keep it in view")
    # A camera may deliver frames in a burst, all with one time.
    distinct = np.diff(example.t, prepend=-np.inf) > 2e-3
    return Example(*(field[distinct] for field in example))


def gesture_of(model: Model, name: str, example: Example) -> Gesture:
    expected = (model.reference.shape.shape, (model.texture_side**2,))
    if (example.shapes.shape[1:], example.textures.shape[1:]) != expected:
        raise GestureError(f"'{name}' was taught with another kind of model")
    return Gesture(name, example, regions_for(model))


def load_gestures(model: Model, path: Path) -> dict[str, Gesture]:
    return {name: gesture_of(model, name, seen) for name, seen in read_examples(path).items()}
