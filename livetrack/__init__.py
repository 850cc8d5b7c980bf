"""A real-time face tracker: landmarks and slow features from a camera, a stream or a file."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from livetrack.errors import (
    AnalysisError,
    AnnotationError,
    GestureError,
    LivetrackError,
    MessageError,
    ModelError,
    OutputError,
    ProfileError,
    SourceError,
)
from livetrack.result import Event, Face, Gaze, Pose, Result

if TYPE_CHECKING:
    from livetrack.analysis.fitting import SequenceFit, fit_sequence
    from livetrack.arca.solver import ArcaFit, fit_arca
    from livetrack.capture.reader import frames
    from livetrack.client.pointer import Pointer
    from livetrack.client.subscriber import subscribe
    from livetrack.client.switch import Switch
    from livetrack.detector.model import point_names
    from livetrack.outputs.drawing import draw
    from livetrack.tracking.densify import densify
    from livetrack.tracking.still import detect
    from livetrack.tracking.tracker import Tracker

__all__ = [
    "AnalysisError",
    "AnnotationError",
    "ArcaFit",
    "Event",
    "Face",
    "Gaze",
    "GestureError",
    "LivetrackError",
    "MessageError",
    "ModelError",
    "OutputError",
    "Pointer",
    "Pose",
    "ProfileError",
    "Result",
    "SequenceFit",
    "SourceError",
    "Switch",
    "Tracker",
    "densify",
    "detect",
    "draw",
    "fit_arca",
    "fit_sequence",
    "frames",
    "point_names",
    "subscribe",
]

# Imported on first use, so that a program that only subscribes loads no OpenCV or onnxruntime.
_HOMES = {
    "ArcaFit": "arca.solver",
    "Pointer": "client.pointer",
    "SequenceFit": "analysis.fitting",
    "Switch": "client.switch",
    "Tracker": "tracking.tracker",
    "densify": "tracking.densify",
    "detect": "tracking.still",
    "draw": "outputs.drawing",
    "fit_arca": "arca.solver",
    "fit_sequence": "analysis.fitting",
    "frames": "capture.reader",
    "point_names": "detector.model",
    "subscribe": "client.subscriber",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'livetrack' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"livetrack.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
