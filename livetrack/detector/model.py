"""A model, and its file: one .npz of plain arrays, which docs/training.md describes."""

import os
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import numpy as np

from livetrack.archive import read_archive
from livetrack.detector.finder import Finder
from livetrack.detector.graph import Graph
from livetrack.detector.network import NetworkDetectors
from livetrack.errors import ModelError
from livetrack.shape.model import ShapeModel

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parents[1] / "models" / "face" / "model.npz"

ModelPath = str | os.PathLike[str]


class Model:
    """Everything that was learned. It holds no state, so trackers share one."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.crop_size = int(arrays["crop_size"])
        self.crop_middle = (self.crop_size - 1) / 2 * (1 + 1j)
        self.shape = ShapeModel(arrays["mean"], arrays["covariance"], arrays["triangles"])
        self.reference = self.shape.reference
        self.graph = Graph(
            self.reference, arrays["covariance"], float(arrays["alpha"]), float(arrays["weight"])
        )
        self.texture_side = int(arrays["texture_side"])
        self.mean_texture, self.identity_basis = arrays["mean_texture"], arrays["identity_basis"]
        self.finder = Finder(arrays["finder"].tobytes())
        self.detectors = NetworkDetectors(
            arrays["landmarks"].tobytes(), arrays["candidates"].tobytes()
        )
        # Parts that do not fit each other fail here, and not in the middle of a stream.
        reading = self.detectors.read(np.zeros((self.crop_size, self.crop_size), np.uint8))
        self.reference.onto(reading.shape)
        self.identity_basis.dot(self.mean_texture - np.zeros(self.texture_side**2))


def load_model(path: ModelPath | None) -> Model:
    """The model in a file, or the shipped face model. It is read again only if the file changes."""
    file = SHIPPED if path is None else Path(path)
    return _read(file.absolute(), os.path.exists(file) and file.stat().st_mtime_ns)


@lru_cache(maxsize=4)
def _read(path: Path, _modified: int) -> Model:
    return read_archive(path, "model", FORMAT_VERSION, ModelError, Model)
