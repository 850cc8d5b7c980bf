"""Pack the trained networks and the shape model into the shipped model file."""

import io
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import torch
from onnxruntime import quantization
from scipy.spatial import Delaunay
from torch import Tensor, nn

from livetrack.arca.alignment import Aligner
from livetrack.detector.model import SHIPPED
from livetrack.shape import ibug
from livetrack.shape.model import ShapeModel
from livetrack.shape.similarity import as_points
from tools.training import dense_face, faces, loop, train_finder, train_student
from tools.training.crops import CropSampler
from tools.training.graph_weights import choose_graph_weights
from tools.training.identity import fit_identity
from tools.training.networks import Finder, Student
from tools.training.relabel import LABELS

CANDIDATES = 3
TEXTURE_SIDE = 36


class _Landmarks(nn.Module):
    def __init__(self, network: Student) -> None:
        super().__init__()
        self.network = network
        upper, lower = ibug.UPPER_LIP + ibug.UPPER_LIDS, ibug.LOWER_LIP + ibug.LOWER_LIDS
        heights = torch.eye(2 * ibug.POINTS)[1::2]
        self.crossing = (heights[upper] - heights[lower]) / 2**0.5

    def forward(self, crop: Tensor) -> tuple[Tensor, ...]:
        features, presence = self.network.describe(crop.float()[None])
        detectors = self.network.detectors
        found = detectors.read(features, detectors.scores(features).softmax(2))[0]
        # Shut lips and lids meet; they do not pass through each other.
        points = found[:, :2].reshape(1, -1)
        points = (points - (points @ self.crossing.T).relu() @ self.crossing).reshape(-1, 2)
        return (
            points.double(),
            found[:, 2].exp(),
            found[:, 3].sigmoid(),
            presence.sigmoid(),
            features,
        )


class _Candidates(nn.Module):
    """The soft-argmax round each of a landmark's highest peaks, and the probability there."""

    def __init__(self, network: Student) -> None:
        super().__init__()
        self.detectors = detectors = network.detectors
        self.near = (torch.cdist(detectors.cells, detectors.cells) < 2.3 * detectors.pitch).float()

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        left = self.detectors.scores(features).softmax(2) + 1e-12
        points, confidences = [], []
        for _ in range(CANDIDATES):
            peak = left * self.near[left.argmax(2)]
            mass = peak.sum(2, keepdim=True)
            points.append(self.detectors.read(features, peak / mass)[0, :, :2])
            confidences.append(mass[0])
            left = left - peak
        return torch.stack(points, 1).double(), torch.cat(confidences, 1)


class _Finder(nn.Module):
    def __init__(self, network: Finder) -> None:
        super().__init__()
        self.network = network

    def forward(self, tile: Tensor) -> Tensor:
        return self.network(tile[None])[0]


def _to_onnx(module: nn.Module, example: Tensor, any_size: bool = False) -> np.ndarray:
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module.eval(),
            (example,),
            file,  # type: ignore[arg-type]
            input_names=["input"],
            dynamic_axes={"input": {0: "height", 1: "width"}} if any_size else None,
            opset_version=17,
            dynamo=False,  # the newer exporter writes source paths into the graph
        )
    return np.frombuffer(file.getvalue(), np.uint8)


class _Calibration(quantization.CalibrationDataReader):
    def __init__(self) -> None:
        sampler = CropSampler(LABELS, faces.CROP, 0.5, 0.0, seed=0)
        self._crops = iter(sampler.batch(200)[0].astype(np.uint8))

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(({"input": crop} for crop in self._crops), None)


def _quantised(graph: np.ndarray) -> np.ndarray:
    """The hourglass in 8 bits. Scores and offsets stay floats, since they carry the precision."""
    model = onnx.load_from_string(graph.tobytes())
    kinds = [node.op_type for node in model.graph.node]
    convolutions = [number for number, kind in enumerate(kinds) if kind == "Conv"]
    hourglass = model.graph.node[convolutions[0] : convolutions[-1]]
    with TemporaryDirectory() as folder:
        output = Path(folder) / "quantised.onnx"
        quantization.quantize_static(
            model,
            output,
            _Calibration(),
            quant_format=quantization.QuantFormat.QOperator,
            activation_type=quantization.QuantType.QUInt8,
            nodes_to_quantize=[
                n.name for n in hourglass if n.op_type in ("Conv", "Relu", "Add", "Resize")
            ],
            per_channel=True,
            reduce_range=True,  # or the sums overflow on processors without VNNI
            calibrate_method=quantization.CalibrationMethod.Percentile,
            extra_options={"CalibPercentile": 99.995},
        )
        return np.fromfile(output, np.uint8)


def main() -> None:
    student, finder = Student(), Finder()
    loop.load(student, train_student.CHECKPOINT)
    loop.load(finder, train_finder.CHECKPOINT)
    crop = torch.zeros(faces.CROP, faces.CROP, dtype=torch.uint8)

    reference = faces.reference()
    examples = faces.annotated(held_out=False) + faces.model_labelled(LABELS)
    shapes = np.array([reference.normalise(e.shape) for e in examples if e.labelled])
    deviations = as_points(shapes - reference.shape).reshape(len(shapes), -1)
    covariance = deviations.T @ deviations / len(deviations)
    triangles = Delaunay(as_points(reference.shape)).simplices
    aligner = Aligner(ShapeModel(reference.shape, covariance, triangles), TEXTURE_SIDE, modes=12)
    mean_texture, identity_basis = fit_identity(student, aligner, examples)
    alpha, weight = choose_graph_weights(student, covariance)
    np.savez_compressed(
        SHIPPED,
        version=1,  # version 2 added only what `livetrack train` writes
        crop_size=faces.CROP,
        mean=reference.shape,
        covariance=covariance,
        triangles=triangles,
        texture_side=TEXTURE_SIDE,
        mean_texture=mean_texture,
        identity_basis=identity_basis,
        **dense_face.arrays(reference),
        alpha=alpha,
        weight=weight,
        landmarks=_quantised(_to_onnx(_Landmarks(student), crop)),
        candidates=_to_onnx(_Candidates(student), _Landmarks(student)(crop)[-1]),
        finder=_to_onnx(_Finder(finder), crop.float(), any_size=True),
    )
    print(f"wrote {SHIPPED.stat().st_size / 1e6:.2f} MB, with alpha {alpha} and weight {weight}")


if __name__ == "__main__":
    main()
