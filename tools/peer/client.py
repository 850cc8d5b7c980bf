"""Drives the MediaPipe worker."""

import pickle
import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from tools.data import ROOT

ENVIRONMENT = ROOT / ".venv-peer"
_MEDIAPIPE = "mediapipe==0.10.21"


@cache
def python_with(*packages: str) -> Path:
    """The peers' environment is made on first use."""
    python = ENVIRONMENT / "bin" / "python"
    if not python.exists():
        subprocess.run(["python3", "-m", "venv", ENVIRONMENT], check=True)
    install = [str(python), "-m", "pip", "--disable-pip-version-check", "install", "-qq", *packages]
    subprocess.run(install, check=True)
    return python


def dlib_shapes(training: list, testing: list) -> np.ndarray:
    """Train dlib's shape predictor on (grey picture, points), and run it in the others' boxes."""
    worker = [python_with("dlib-bin"), Path(__file__).with_name("dlib_worker.py")]
    return pickle.loads(subprocess.check_output(worker, input=pickle.dumps((training, testing))))


def mesh_edges() -> np.ndarray:
    """(edges, 2): the pairs of vertices that the peer's mesh joins."""
    program = "import mediapipe as m; print(*sum(m.solutions.face_mesh.FACEMESH_TESSELATION, ()))"
    numbers = subprocess.check_output([python_with(_MEDIAPIPE), "-c", program])
    return np.array(numbers.split(), int).reshape(-1, 2)


class Reply(NamedTuple):
    meshes: list[list[np.ndarray]]  # for each frame, each face's (vertices, 3) in pixels
    wall: list[float]  # seconds for each frame
    cpu: float  # seconds for them all


class Peer:
    """One Face Mesh in another process."""

    def __init__(self, **options: Any) -> None:
        self._worker = subprocess.Popen(
            [python_with(_MEDIAPIPE), Path(__file__).with_name("worker.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.restart(**options)

    def restart(self, **options: Any) -> None:
        """Forget the tracked face. `options` are FaceMesh's."""
        self._ask(options, [])

    def process(self, frames: Sequence[np.ndarray]) -> Reply:
        return self._ask(None, frames)

    def _ask(self, options: dict | None, frames: Sequence[np.ndarray]) -> Reply:
        assert self._worker.stdin and self._worker.stdout
        try:
            pickle.dump((options, list(frames)), self._worker.stdin, protocol=4)
            self._worker.stdin.flush()
            return Reply(*pickle.load(self._worker.stdout))
        except (EOFError, BrokenPipeError):
            raise SystemExit("MediaPipe stopped. It needs libgl1 and libglib2.0-0.") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._worker.communicate()
