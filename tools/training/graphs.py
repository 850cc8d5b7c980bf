"""The networks as the tracker runs them. docs/training.md describes their inputs and outputs."""

import numpy as np
import torch
from onnx import TensorProto
from torch import Tensor

from livetrack.detector.network import STANDARD_GAIN, STANDARD_ZERO
from livetrack.shape import ibug
from tools.training import markup
from tools.training.markup import EYE_POINTS, FACE_POINTS, MESH
from tools.training.networks import Eye, Face, Finder, standardised
from tools.training.quantised import Activations, Builder
from tools.training.train_finder import BRIGHTNESS

CANDIDATES = 3
EYE_READS = np.array(
    [
        [*ibug.RIGHT_EYE, *(MESH + markup.EXTRA.index(v) for v in (159, 145, 468))],
        [*ibug.MIRROR[ibug.RIGHT_EYE], *(MESH + markup.EXTRA.index(v) for v in (386, 374, 473))],
    ]
)
"""(2, 9): the face network's points that the eye graph gives again. The iris is the last."""

_FINDER_STEP = float(np.ptp(BRIGHTNESS)) / 254
_FINDER_ZERO = round(-float(BRIGHTNESS[0]) / _FINDER_STEP)
FINDER_LEVELS = np.rint(BRIGHTNESS / _FINDER_STEP + _FINDER_ZERO).clip(0, 255).astype(np.uint8)


def _standard_input(crops: np.ndarray) -> Activations:
    samples = standardised(torch.from_numpy(crops).float())
    return Activations("input", samples, 1 / STANDARD_GAIN, STANDARD_ZERO)


def _column(graph: Builder, values: str, first: int, count: int = 1, name: str = "") -> str:
    """Of (n, 5, points): (n, points), or (n, points, count)."""
    if count == 1:
        return graph.node("Gather", values, first, axis=1, name=name)
    rows = graph.node("Slice", values, [first], [first + count], [1])
    return graph.node("Transpose", rows, perm=[0, 2, 1], name=name)


def _point_outputs(graph: Builder, values: str, count: int, gaps: tuple[list, list]) -> list[str]:
    """Shut lips and lids meet; they do not pass through each other."""
    heights = np.eye(2 * count)[1::2]
    crossing = (heights[gaps[0]] - heights[gaps[1]]) / 2**0.5
    flat = graph.node("Reshape", _column(graph, values, 0, 2), [0, -1])
    overlap = graph.node("Relu", graph.node("MatMul", flat, crossing.T))
    flat = graph.node("Sub", flat, graph.node("MatMul", overlap, crossing))
    return [
        graph.node("Cast", flat, to=TensorProto.DOUBLE, name="points"),
        graph.node("Exp", _column(graph, values, 3), name="errors"),
        graph.node("Sigmoid", _column(graph, values, 4), name="visible"),
    ]


def _cell_weights(graph: Builder, network: Face, features: str) -> str:
    """(n, points, cells), from (n, cells, channels) features."""
    detectors = network.detectors
    by_channel = graph.node("Transpose", features, perm=[0, 2, 1])
    scores = graph.node("MatMul", detectors.score.weight[..., 0, 0], by_channel)
    return graph.node("Softmax", graph.node("Add", scores, detectors.prior), axis=2)


def _read(graph: Builder, network: Face, features: str, weights: str) -> str:
    """(n, 5, points), as `LocalDetectors.read` gives them."""
    detectors = network.detectors
    pooled = graph.node("Unsqueeze", graph.node("MatMul", weights, features), [1])
    products = graph.node("Mul", pooled, detectors.readout.transpose(0, 1))
    values = graph.node("ReduceSum", products, [3], keepdims=0)
    by_cell = graph.node("Transpose", weights, perm=[0, 2, 1])
    cells = graph.node("MatMul", torch.nn.functional.pad(detectors.cells, (0, 3)).T, by_cell)
    return graph.node("Add", graph.node("Add", values, cells), detectors.bias.T)


@torch.no_grad()
def face_graph(network: Face, crops: np.ndarray) -> np.ndarray:
    """The read-out stays in floating point, since it carries the precision."""
    graph = Builder()
    at12 = graph.layers(network.down12, _standard_input(crops))
    at6 = graph.layers(network.down6, at12)
    at3 = graph.layers(network.down3, at6)
    at6 = graph.layers(network.mix6, graph.add(at6, graph.doubled(graph.layers(network.up6, at3))))
    at12 = graph.add(at12, graph.doubled(graph.layers(network.up12, at6)))
    at12 = graph.layers(network.mix12, at12)
    features = graph.floats(at12, [0, -1, at12.samples.shape[1]], "features")
    values = _read(graph, network, features, _cell_weights(graph, network, features))
    cells = at3.samples[0, 0].numel()
    pooling = network.presence.weight.tile(cells) / cells
    presence = graph.linear(graph.floats(at3, [0, -1]), pooling, network.presence.bias)
    gaps = (ibug.UPPER_LIDS + ibug.UPPER_LIP, ibug.LOWER_LIDS + ibug.LOWER_LIP)
    outputs = [
        *_point_outputs(graph, values, len(FACE_POINTS), gaps),
        _column(graph, values, 2, name="depths"),
        graph.node("Sigmoid", presence, name="presence"),
        features,
    ]
    return graph.finished([None, *crops.shape[1:]], outputs, TensorProto.UINT8)


@torch.no_grad()
def candidates_graph(network: Face) -> np.ndarray:
    """The soft-argmax round each of a point's highest peaks, and the probability there."""
    graph, detectors = Builder(), network.detectors
    near = (torch.cdist(detectors.cells, detectors.cells) < 2.3 * detectors.pitch).float()
    left = graph.node("Add", _cell_weights(graph, network, "input"), 1e-12)
    points, masses = [], []
    for _ in range(CANDIDATES):
        around = graph.node("Gather", near, graph.node("ArgMax", left, axis=2, keepdims=0))
        peak = graph.node("Mul", left, around)
        masses.append(graph.node("ReduceSum", peak, [2]))
        values = _read(graph, network, "input", graph.node("Div", peak, masses[-1]))
        points.append(_column(graph, values, 0, 2))
        left = graph.node("Sub", left, peak)
    outputs = [
        graph.node(
            "Cast", graph.node("Concat", *points, axis=2), to=TensorProto.DOUBLE, name="points"
        ),
        graph.node("Concat", *masses, axis=2, name="confidences"),
    ]
    return graph.finished([None, len(near), None], outputs, TensorProto.FLOAT)


def _eye_mixing() -> Tensor:
    """(9, 21): the points of EYE_READS, as means of the eye network's."""
    vertices = np.vstack([markup.INNER_WEIGHTS, np.eye(markup.VERTICES)[markup.EXTRA]])
    return torch.tensor(vertices[EYE_READS[0] - len(ibug.JAW)][:, EYE_POINTS[0] - MESH]).float()


@torch.no_grad()
def eye_graph(network: Eye, crops: np.ndarray) -> np.ndarray:
    graph, mixing = Builder(), _eye_mixing()
    x = graph.layers(network.body[:-1], _standard_input(crops))
    first, _, last = (layer.state_dict() for layer in network.head)
    whole = torch.nn.Conv2d(x.samples.shape[1], len(first["bias"]), tuple(x.samples.shape[2:]))  # type: ignore[arg-type]
    whole.load_state_dict(first | {"weight": first["weight"].view_as(whole.weight)})
    hidden = graph.floats(graph.convolution(whole.requires_grad_(False), x), [0, -1])
    weight = torch.einsum(
        "pq,qvh->vph", mixing, last["weight"][:-2].unflatten(0, network.mean.shape)
    )
    bias = mixing @ (last["bias"][:-2].view_as(network.mean) + network.mean)
    values = graph.linear(hidden, weight.flatten(0, 1), bias.T.flatten())
    values = graph.node("Reshape", values, [0, -1, len(mixing)])
    outputs = _point_outputs(graph, values, len(mixing), ([1, 2, 6], [5, 4, 7]))
    outputs.append(graph.linear(hidden, last["weight"][-2:] / 4, last["bias"][-2:] / 4, "gaze"))
    return graph.finished([None, *crops.shape[1:]], outputs, TensorProto.UINT8)


@torch.no_grad()
def finder_graph(network: Finder, pictures: np.ndarray) -> np.ndarray:
    graph, samples = Builder(), torch.from_numpy(BRIGHTNESS[pictures])[:, None]
    x = graph.layers(network.body, Activations("input", samples, _FINDER_STEP, _FINDER_ZERO))
    features = graph.floats(x, [0, 0, 0, 0])
    cells = graph.linear(features, network.head.weight[..., 0, 0], network.head.bias, "cells")
    return graph.finished([1, None, None], [cells], TensorProto.UINT8)
