"""A model, and its file: one .npz of plain arrays, which docs/training.md describes."""

import os
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import numpy as np

from livetrack.archive import read_archive
from livetrack.detector import older_models
from livetrack.detector.dense import DenseGraph, MeshGraph
from livetrack.detector.expression import ExpressionReader
from livetrack.detector.eyes import EyeNetwork
from livetrack.detector.finder import Finder, Tile
from livetrack.detector.graph import Graph
from livetrack.detector.klda import KldaDetectors
from livetrack.detector.measurement import LocalDetectors
from livetrack.detector.network_detectors import NetworkDetectors
from livetrack.detector.network_finder import NetworkFinder
from livetrack.detector.template_finder import TemplateFinder
from livetrack.errors import ModelError
from livetrack.limits import MAX_POINTS
from livetrack.shape import ibug
from livetrack.shape.head import SHIPPED, Head, shipped_head
from livetrack.shape.model import ShapeModel
from livetrack.shape.similarity import IDENTITY, Reference, SolidReference, as_complex

FORMAT_VERSION = 4

ModelPath = str | os.PathLike[str]


class Model:
    """Everything that was learned. It holds no state, so trackers share one.

    Its points are the landmarks, and then any others that its detectors measure.
    """

    finder: Finder
    detectors: LocalDetectors

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.name, self.is_face = str(arrays["name"]), str(arrays["markup"]) == ibug.MARKUP
        self.crop_size, self.texture_side = int(arrays["crop_size"]), int(arrays["texture_side"])
        self.crop_middle = (self.crop_size - 1) / 2 * (1 + 1j)
        self.mean_points = np.append(arrays["mean"], arrays.get("extra_mean", []))
        """(points,) complex, in the crop."""
        self.landmarks = len(arrays["mean"])
        """How many of the points are landmarks."""
        self.inner = ibug.INNER if self.is_face else slice(self.landmarks)
        """The landmarks that have the object on every side, as far as is known."""
        if (
            len(self.mean_points) > MAX_POINTS
            or not 8 <= self.texture_side <= self.crop_size <= 256
        ):
            raise ValueError("the model's sizes are not such as livetrack makes")
        self.followers = arrays.get("followers")
        """(points, 3, landmarks, 2): how each point's x, y and z move with the landmarks."""
        self.mirror = arrays.get("mirror")
        """(points,): which takes each one's place in a mirror, if the detectors can read one."""
        kind = str(arrays["kind"])
        self.reference = (SolidReference if kind == "network" else Reference)(arrays["mean"])
        self.shape = ShapeModel(self.reference, arrays["covariance"], arrays["triangles"])
        self.graph = Graph(
            self.reference, arrays["covariance"], float(arrays["alpha"]), float(arrays["weight"])
        )
        if kind == "network":
            self.finder, self.detectors = NetworkFinder(arrays), NetworkDetectors(arrays)
        elif kind == older_models.VERSION_1_KIND:
            self.finder = older_models.Version1Finder(arrays)
            self.detectors = older_models.Version1Detectors(arrays)
        elif kind == "klda":
            self.finder, self.detectors = TemplateFinder(arrays), KldaDetectors(arrays, self.graph)
        else:
            raise ValueError(f"a model cannot be of the kind {kind!r}")
        self.eyes = EyeNetwork(arrays) if "eyes" in arrays else None
        self.head = Head(arrays) if self.is_face else None
        self.expression = ExpressionReader(arrays) if "expression_rest" in arrays else None
        self.identity = None
        """The mean texture, and the basis that tells people apart."""
        if "identity_basis" in arrays:
            self.identity = arrays["mean_texture"], arrays["identity_basis"]
        self.dense, self.detected = None, np.arange(self.landmarks)
        """The graph of every annotated point, and which of them are the landmarks."""
        if "dense_mean" in arrays:
            shown = slice(arrays.get("dense_count"))
            mean, modes = (arrays[key][..., shown, :2] for key in ("dense_mean", "dense_modes"))
            self.dense = DenseGraph(as_complex(mean), as_complex(modes))
            self.detected = arrays["detected"][: self.landmarks]
        self.mesh = MeshGraph(arrays) if "mesh" in arrays else None
        numbers = np.arange(len(self.dense.mean) if self.dense else self.landmarks)
        self.dense_names = arrays.get("point_names", numbers).astype(str).reshape(numbers.shape)
        """What the annotations called each point of the dense graph, or else its number."""


def _tried(arrays: Mapping[str, np.ndarray]) -> Model:
    """Parts that do not fit each other fail here, and not in the middle of a stream."""
    with np.errstate(divide="raise", invalid="raise", over="raise"):
        model = Model(dict(older_models.migrated(arrays, shipped_head)))
        crop, mean = np.zeros((model.crop_size,) * 2, np.uint8), model.reference.shape
        model.finder.scan(crop, Tile(0, 0, *crop.shape, 1))
        (searched,), (seen,) = (model.detectors.measure([crop], g) for g in (None, [mean]))
        check = (seen.points - model.mean_points).sum() + seen.presence + searched.points.sum()
        check += seen.errors.sum()
        check += model.detectors.candidates(searched)[0].sum() + model.graph.precision.sum()
        seen.points[:] = model.mean_points
        if model.mirror is not None:
            check += (seen.points[model.mirror] - seen.points).sum()
        if model.eyes:
            model.eyes.refine(crop, [(IDENTITY, seen)])
        if seen.depths is not None:
            check += np.einsum("pcld,p,l->", arrays["followers"][..., [0, 1]], seen.errors, mean)
        if model.head:
            fit = model.head.fit(seen.points, seen.depths)
            check += np.log(fit.scale) + (
                model.expression.check(fit) if model.expression else np.nan
            )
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


def point_names(model: ModelPath | None = None, dense: bool = False) -> list[str]:
    """The name of each row of a model's `landmarks`.

    Parameters
    ----------
    model : path, optional
        A model file. The default is the shipped face model.
    dense : bool
        Name the points of `densify`.

    Returns
    -------
    names : list of str
        As the annotations gave them. Points that had no name have their number, from "0".
    """
    loaded = load_model(model)
    return list(map(str, loaded.dense_names if dense else loaded.dense_names[loaded.detected]))


@lru_cache(maxsize=4)
def _read(path: Path, _modified: int) -> Model:
    return read_archive(path, "model", FORMAT_VERSION, ModelError, _tried)
