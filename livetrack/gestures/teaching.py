"""Makes gestures of a file's examples."""

from pathlib import Path

from livetrack.behaviour.texture import regions_for
from livetrack.detector.model import Model
from livetrack.errors import GestureError
from livetrack.gestures.file import read_examples
from livetrack.gestures.gesture import Example, Gesture


def gesture_of(model: Model, name: str, example: Example) -> Gesture:
    """Raises GestureError if the example is of another model's object."""
    expected = (model.reference.shape.shape, (model.texture_side**2,))
    if (example.shapes.shape[1:], example.textures.shape[1:]) != expected:
        raise GestureError(f"'{name}' was taught with another kind of model")
    return Gesture(name, example, regions_for(model))


def load_gestures(model: Model, path: Path) -> dict[str, Gesture]:
    """Every gesture of a file, by name."""
    return {name: gesture_of(model, name, seen) for name, seen in read_examples(path).items()}
