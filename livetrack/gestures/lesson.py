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
from livetrack.gestures.names import new_name
from livetrack.gestures.ordinary import set_off_by
from livetrack.gestures.teaching import gesture_of
from livetrack.result import Result
from livetrack.shape.similarity import as_complex

_COUNTDOWN, _RECORDING = 3, 3.0  # seconds
_PATIENCE = 20.0  # seconds to wait for a face at the camera
_MAX_GAP = 0.3  # seconds
_LOST = "the face was lost during the gesture; keep it in view"


class NameTakenError(GestureError):
    """The file has a gesture of that name."""


class Take:
    """The first face's performance in some frames."""

    def __init__(self, model: Model) -> None:
        self._model, self._people = model, set[int]()
        self._seen: list[tuple] = []
        self._last_seen: float | None = None
        self.is_broken = False
        """Whether the face has been absent for too long, at the start, on the way or at the end."""

    def add(self, image: np.ndarray, result: Result) -> None:
        """Take in a frame, and what the tracker made of it."""
        t = result.t or 0.0
        self._last_seen = t if self._last_seen is None else self._last_seen
        self.is_broken |= t - self._last_seen > _MAX_GAP
        for face in result.faces[:1]:
            self._people.add(face.id)
            self._last_seen, shape = t, as_complex(face.landmarks)
            self._seen.append((t, shape, texture_at(self._model, image, shape)))

    def example(self) -> Example:
        """Raises GestureError if the face was absent, or was lost."""
        if not self._seen:
            raise GestureError("there is no face in that span")
        if len(self._people) > 1 or self.is_broken:
            raise GestureError(_LOST)
        example = Example(*map(np.array, zip(*self._seen, strict=True)))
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
        self._model, self._name, self._path, self._span = model, new_name(name, model), path, span
        others = gesture_file.examples_if_any(path)
        if self._name in others and not replace:
            raise NameTakenError(
                f"{path} already has '{self._name}'; add --overwrite to replace it"
            )
        gesture_file.check_count(len({*others, self._name}))
        check_writable(path)
        self._take, self._is_live = Take(model), span is None
        self._began: float | None = None
        self._counting_from: float | None = None
        self.prompt = ""
        """What to tell the teacher."""
        self.progress = 0.0
        """From 0 to 1, through the recording that follows the countdown."""

    def watch(self, image: np.ndarray, result: Result) -> Gesture | None:
        """The gesture, once its span is over."""
        t = result.t or 0.0
        self._span = self._span or self._count_down(bool(result.faces), t)
        if self._span is None or t < self._span[0]:
            return None
        start, end = self._span
        # At a camera the frame after the end counts too, or a stall would cut the example short.
        if t <= end or self._is_live:
            self._take.add(image, result)
        if self._is_live and self._take.is_broken:
            raise GestureError(_LOST)
        if t > end and (result.faces or not self._is_live):
            return self.finish()
        if t > start + gesture_file.MAX_SECONDS:
            longest = f"{gesture_file.MAX_SECONDS:.0f} s"
            raise GestureError(f"a gesture may last {longest} at most: give --start and --end")
        self.progress = min((t - start) / _RECORDING, 1)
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
        others = gesture_file.examples_if_any(self._path)
        gesture_file.write_examples(self._path, others | {self._name: example})
        parts = " and ".join(gesture.parts)
        self.prompt = f"taught '{self._name}' to {self._path}: it moves the {parts}"
        return gesture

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
