"""Teaching one gesture, frame by frame: a countdown, the example, and the file."""

import math
from pathlib import Path

import numpy as np

from livetrack.archive import check_writable
from livetrack.behaviour.texture import texture_at
from livetrack.detector.model import Model
from livetrack.errors import GestureError
from livetrack.gestures import file as gesture_file
from livetrack.gestures.gesture import Example, Gesture
from livetrack.gestures.ordinary import set_off_by
from livetrack.gestures.teaching import gesture_of
from livetrack.result import Result
from livetrack.shape.similarity import as_complex

_COUNTDOWN, _RECORDING = 3, 3.0  # seconds
_PATIENCE = 20.0  # seconds to wait for a face at the camera
_MAX_GAP = 0.3  # seconds


class Take:
    """The first face's performance in some frames."""

    def __init__(self, model: Model) -> None:
        self._model, self._people = model, set[int]()
        self._seen: list[tuple] = []

    def add(self, image: np.ndarray, result: Result) -> None:
        """Take in a frame, and what the tracker made of it."""
        for face in result.faces[:1]:
            self._people.add(face.id)
            shape = as_complex(face.landmarks)
            self._seen.append((result.t, shape, texture_at(self._model, image, shape)))

    def example(self) -> Example:
        """Raises GestureError if the face was absent, or was lost on the way."""
        if not self._seen:
            raise GestureError("there is no face in that span")
        example = Example(*map(np.array, zip(*self._seen, strict=True)))
        if len(self._people) > 1 or np.diff(example.t).max(initial=0) > _MAX_GAP:
            raise GestureError("the face was lost during the gesture; keep it in view")
        # A camera may deliver frames in a burst, all with one time.
        distinct = np.diff(example.t, prepend=-np.inf) > 2e-3
        return Example(*(field[distinct] for field in example))


class Lesson:
    """`span` is the example's start and end in seconds. Without one, it counts down to it."""

    def __init__(
        self,
        model: Model,
        name: str,
        path: Path,
        replace: bool,
        span: tuple[float, float] | None = None,
    ) -> None:
        gesture_file.check_name(name)
        self._model, self._name, self._path, self._span = model, name, path, span
        if name in self._others() and not replace:
            raise GestureError(f"{path} already has '{name}'; add --overwrite to replace it")
        check_writable(path)
        self._take = Take(model)
        self._began: float | None = None
        self._counting_from: float | None = None
        self.prompt = ""
        """What to tell the teacher."""

    def watch(self, image: np.ndarray, result: Result) -> Gesture | None:
        """The gesture, once its span is over."""
        t = result.t or 0.0
        self._span = self._span or self._count_down(bool(result.faces), t)
        if self._span is None or t < self._span[0]:
            return None
        if t > self._span[1]:
            return self.finish()
        if t > self._span[0] + gesture_file.MAX_SECONDS:
            longest = f"{gesture_file.MAX_SECONDS:.0f} s"
            raise GestureError(f"a gesture may last {longest} at most: give --start and --end")
        self._take.add(image, result)
        return None

    def finish(self) -> Gesture:
        """Check the example, and add it to the file."""
        example = self._take.example()
        gesture = gesture_of(self._model, self._name, example)
        if cause := set_off_by(self._model, gesture, example):
            raise GestureError(
                f"ordinary {cause} would set '{self._name}' off: make it slower or larger, or add "
                "another part of the face"
            )
        gesture_file.write_examples(self._path, self._others() | {self._name: example})
        parts = " and ".join(gesture.parts)
        self.prompt = f"taught '{self._name}' to {self._path}: it moves the {parts}"
        return gesture

    def _others(self) -> dict[str, Example]:
        return gesture_file.read_examples(self._path) if self._path.exists() else {}

    def _count_down(self, in_view: bool, t: float) -> tuple[float, float] | None:
        self._began = t if self._began is None else self._began
        if not in_view:
            if t - self._began > _PATIENCE:
                raise GestureError("no face stayed in view")
            self._counting_from, self.prompt = None, "Face the camera, and rest."
            return None
        self._counting_from = t if self._counting_from is None else self._counting_from
        left = math.ceil(self._counting_from + _COUNTDOWN - t)
        self.prompt = f"{left}..." if left > 0 else "Now!"
        return None if left > 0 else (t, t + _RECORDING)
