"""A model, and its file: one .npz of plain arrays, which docs/training.md describes."""

import os
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import numpy as np

from livetrack.archive import read_archive
from livetrack.detector.dense import DenseGraph
from livetrack.detector.finder import Finder, Tile
from livetrack.detector.graph import Graph
from livetrack.detector.klda import KldaDetectors
from livetrack.detector.network import NetworkDetectors
from livetrack.detector.network_finder import NetworkFinder
from livetrack.detector.reading import LocalDetectors
from livetrack.detector.template_finder import TemplateFinder
from livetrack.errors import ModelError
from livetrack.limits import MAX_POINTS
from livetrack.shape import ibug
from livetrack.shape.model import ShapeModel

FORMAT_VERSION = 2
IBUG = "ibug-68"
SHIPPED = Path(__file__).parents[1] / "models" / "face" / "model.npz"

ModelPath = str | os.PathLike[str]


class Model:
    """Everything that was learned. It holds no state, so trackers share one."""

    finder: Finder
    detectors: LocalDetectors

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.name = str(arrays.get("name", "face"))
        self.is_face = str(arrays.get("markup", IBUG)) == IBUG
        self.inner = ibug.INNER if self.is_face else slice(None)
        """The landmarks that have the object on every side, as far as is known."""
        self.crop_size = int(arrays["crop_size"])
        self.crop_middle = (self.crop_size - 1) / 2 * (1 + 1j)
        self.texture_side = int(arrays["texture_side"])
        points = len(arrays["mean"])
        if points > MAX_POINTS or not 8 <= self.texture_side <= self.crop_size <= 256:
            raise ValueError("the model's sizes are not such as livetrack makes")
        self.shape = ShapeModel(arrays["mean"], arrays["covariance"], arrays["triangles"])
        self.reference = self.shape.reference
        self.graph = Graph(
            self.reference, arrays["covariance"], float(arrays["alpha"]), float(arrays["weight"])
        )
        self.dense, self.detected = None, np.arange(points)
        """The graph of every annotated point, and which of them the detectors find."""
        if "dense_mean" in arrays:
            self.dense = DenseGraph(arrays["dense_mean"], arrays["dense_modes"])
            self.detected = arrays["detected"]
        self.identity = None
        """The mean texture, and the basis that tells people apart."""
        if "landmarks" in arrays:
            self.identity = arrays["mean_texture"], arrays["identity_basis"]
            self.finder = NetworkFinder(arrays["finder"].tobytes())
            self.detectors = NetworkDetectors(
                arrays["landmarks"].tobytes(), arrays["candidates"].tobytes()
            )
        else:
            self.finder, self.detectors = TemplateFinder(arrays), KldaDetectors(arrays, self.graph)


def _tried(arrays: Mapping[str, np.ndarray]) -> Model:
    """Parts that do not fit each other fail here, and not in the middle of a stream."""
    with np.errstate(divide="raise", invalid="raise", over="raise"):
        model = Model(arrays)
        crop, mean = np.zeros((model.crop_size,) * 2, np.uint8), model.reference.shape
        model.finder.scan(crop, Tile(0, 0, *crop.shape, 1))
        readings = [model.detectors.read(crop, near) for near in (None, mean)]
        check = sum((reading.shape - mean).sum() + reading.presence for reading in readings)
        check += model.graph.precision.sum()
        if model.dense:
            check += model.dense.complete(model.detected, mean).sum()
        if model.identity:
            check += model.identity[1].dot(model.identity[0] - np.zeros(model.texture_side**2))[0]
    if not np.isfinite(check) or (model.is_face and len(mean) != ibug.POINTS):
        raise ValueError("the model's numbers are unsound")
    return model


def load_model(path: ModelPath | None) -> Model:
    """The model in a file, or the shipped face model. It is read again only if the file changes."""
    file = SHIPPED if path is None else Path(path)
    return _read(file.absolute(), os.path.exists(file) and file.stat().st_mtime_ns)


@lru_cache(maxsize=4)
def _read(path: Path, _modified: int) -> Model:
    return read_archive(path, "model", FORMAT_VERSION, ModelError, _tried)
