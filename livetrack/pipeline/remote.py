"""The tracker's side of the viewer: what it shows beyond the message, made only while watched."""

import base64
import math
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from livetrack.gestures.library import Library
from livetrack.pipeline.buttons import Buttons, as_utf8
from livetrack.result import Result
from livetrack.tracking.tracker import Tracker

_SLOW_ROUND = 0.3  # seconds between basis images, and between looks at the gesture file

Command = dict[str, Any]


class Remote:
    """`name` is the source's."""

    def __init__(self, tracker: Tracker, name: str, gestures: Path) -> None:
        self._tracker, self._name, self._publishes_mesh = tracker, name, tracker.mesh
        self._library = Library(tracker.model, gestures, tracker.gestures)
        self._buttons = Buttons(tracker, self._library)
        self._watched, self._chosen = False, set[int]()
        self._basis: dict[str, list[str]] = {}
        self._next_round = -math.inf

    def obey(self, command: Command) -> None:
        if command["do"] != "watch":
            return self._buttons.obey(command)
        self._watched, self._next_round = command["on"], -math.inf
        self._chosen = {face for source, face in command.get("chosen", ()) if source == self._name}
        has_mesh = self._tracker.model.mesh is not None
        self._tracker.mesh = self._publishes_mesh or (self._watched and has_mesh)
        return None

    def observe(
        self, image: np.ndarray | None, result: Result
    ) -> tuple[Result, dict[str, Any] | None]:
        """The result as it is to be published, and the viewer's part: None while nobody watches."""
        self._buttons.observe(image, result)
        if (now := time.perf_counter()) > self._next_round:
            self._next_round = now + _SLOW_ROUND
            self._library.refresh()
            self._basis = {str(i): _as_text(self._tracker.basis_images(i)) for i in self._chosen}
        if not self._watched:
            return result, None
        model, library = self._tracker.model, self._library
        insight = self._buttons.state() | {
            "kind": "face" if model.is_face else model.name,
            "basis": self._basis,
            "meshes": {
                str(face.id): base64.b64encode(face.mesh[:, :2].astype("<f4").tobytes()).decode()
                for face in result.faces
                if face.mesh is not None
            },
            "library": {
                "file": as_utf8(str(library.path)),
                "gestures": library.listing(),
                "trouble": as_utf8(library.trouble),
            },
        }
        if not self._publishes_mesh:
            result = replace(result, faces=tuple(replace(face, mesh=None) for face in result.faces))
        return result, insight


def _as_text(images: np.ndarray | None) -> list[str]:
    """Each as its grey levels, row by row, in base 64."""
    if images is None:
        return []
    scaled = 128 + 40 * images / (images.std(axis=(1, 2), keepdims=True) + 1e-9)
    return [base64.b64encode(image).decode() for image in scaled.clip(0, 255).astype(np.uint8)]
