"""Keeps a running tracker's gestures in step with their file, which several sources may share."""

from pathlib import Path

import numpy as np

from livetrack.detector.model import Model
from livetrack.errors import GestureError
from livetrack.gestures.file import examples_if_any, write_examples
from livetrack.gestures.gesture import Example, Gesture
from livetrack.gestures.teaching import gesture_of


class Library:
    """`in_use` is the tracker's own dict. It gains what is taught from now on, by anyone."""

    def __init__(self, model: Model, path: Path, in_use: dict[str, Gesture]) -> None:
        self.path, self._model, self._in_use = path, model, in_use
        self._examples: dict[str, Example] = {}
        self._stamp: tuple[int, ...] = ()
        self.trouble = ""
        """Why the file could not be read, if so."""
        self.refresh(adopt=False)

    def listing(self) -> list[tuple[str, bool]]:
        """Each name in the file, and whether it is being reported."""
        return [(name, name in self._in_use) for name in self._examples]

    def refresh(self, adopt: bool = True) -> None:
        """Read the file, if it has changed."""
        if (stamp := self._stamp_now()) == self._stamp:
            return
        self._stamp, self.trouble, known = stamp, "", self._examples
        try:
            self._examples = examples_if_any(self.path)
            for name in known.keys() - self._examples.keys():
                self._in_use.pop(name, None)
            for name, example in self._examples.items() if adopt else ():
                if name not in known or not np.array_equal(example.shapes, known[name].shapes):
                    self._in_use[name] = gesture_of(self._model, name, example)
        except GestureError as error:
            self.trouble = str(error)

    def delete(self, name: str) -> None:
        """Raises a LivetrackError if the file has no such gesture, or cannot be written."""
        examples = examples_if_any(self.path)
        if examples.pop(name, None) is None:
            raise GestureError(f"{self.path} has no '{name}'")
        write_examples(self.path, examples)
        self.refresh()

    def _stamp_now(self) -> tuple[int, ...]:
        try:
            status = self.path.stat()
        except OSError:
            return ()
        return status.st_ino, status.st_mtime_ns, status.st_size
