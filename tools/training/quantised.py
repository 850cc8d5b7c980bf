"""Builds an ONNX graph of 8-bit convolutions, with the channels last.

ONNX Runtime's own quantiser leaves transposes, a slow first layer and slow upsampling, which
together cost as much as the convolutions do.
"""

from typing import Any, NamedTuple

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from tools.training.networks import Residual

_MICROSOFT = "com.microsoft"
_WEIGHT_LEVELS = 63  # seven bits, or the sums overflow on processors without VNNI
_CLIPPED = 2e-5  # the share of activations that may exceed the range
_PACKED = 4  # pixels of a grey row that the first layer takes as channels


class Activations(NamedTuple):
    """A uint8 tensor of the graph, which stands for scale * (value - zero)."""

    name: str
    samples: Tensor  # (n, channels, height, width): its true values on the calibration pictures
    scale: float
    zero: int = 0


class Builder:
    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def node(self, kind: str, *inputs: Any, name: str = "", **attributes: Any) -> str:
        """Inputs are the names of tensors, or constants. Returns the name of the output."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        name = name or f"{kind}{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [name], **attributes))
        return name

    def _constant(self, value: Any) -> str:
        array = value.detach().numpy() if isinstance(value, Tensor) else np.asarray(value)
        array = array.astype("f4") if array.dtype == float else array
        self._constants.append(numpy_helper.from_array(array, f"c{len(self._constants)}"))
        return self._constants[-1].name

    def layers(self, module: nn.Module, x: Activations) -> Activations:
        """A convolution with its normalisation and ReLU, a residual block, or a run of those."""
        if isinstance(module, Residual):
            return self.add(x, self.layers(module.body, x))
        first, *rest = module.children()
        if isinstance(first, nn.Conv2d):
            return self.convolution(fuse_conv_bn_eval(first, rest[0]), x)  # type: ignore[arg-type]
        for layer in (first, *rest):
            x = self.layers(layer, x)
        return x

    def convolution(self, layer: Any, x: Activations) -> Activations:
        """A plain convolution, and a ReLU."""
        samples, source = layer(x.samples).relu(), x.name
        weight, bias, scale = layer.weight.numpy(), layer.bias.numpy(), _scale_of(samples)
        strides, pads = layer.stride, 2 * layer.padding
        if grey := layer.in_channels == 1:
            source = self.node("Reshape", source, [0, 0, -1, _PACKED])
            weight, bias = (
                _packed(weight, strides[1], pads[1]),
                np.tile(bias, _PACKED // strides[1]),
            )
            strides, pads = (strides[0], 1), (pads[0], 1) * 2
        steps = np.abs(weight).max(axis=(1, 2, 3)) / _WEIGHT_LEVELS + 1e-12
        rounded = np.rint(weight / steps[:, None, None, None])
        if not grey:  # rounding the weights shifts each channel's mean
            lost = weight - rounded * steps[:, None, None, None]
            bias = bias + lost.sum(axis=(2, 3)) @ x.samples.mean((0, 2, 3)).numpy()
        name = self.node(
            "QLinearConv",
            *(source, x.scale, np.uint8(x.zero)),
            *(rounded.astype("i1"), steps, np.zeros(len(steps), "i1")),
            *(scale, np.uint8(0), np.rint(bias / (steps * x.scale)).astype("i4")),
            domain=_MICROSOFT,
            channels_last=1,
            strides=strides,
            pads=pads,
        )
        if len(bias) > layer.out_channels:
            name = self.node("Reshape", name, [0, 0, -1, layer.out_channels])
        return Activations(name, samples, scale)

    def add(self, a: Activations, b: Activations) -> Activations:
        samples, zero = a.samples + b.samples, np.uint8(0)
        inputs = (a.name, a.scale, zero, b.name, b.scale, zero, scale := _scale_of(samples), zero)
        return Activations(self.node("QLinearAdd", *inputs, domain=_MICROSOFT), samples, scale)

    def doubled(self, x: Activations) -> Activations:
        _, channels, height, width = x.samples.shape
        cells = np.arange(height * width).reshape(height, width).repeat(2, 0).repeat(2, 1)
        name = self.node("Gather", self.node("Reshape", x.name, [0, -1, channels]), cells, axis=1)
        return x._replace(name=name, samples=x.samples.flatten(2)[..., torch.from_numpy(cells)])

    def floats(self, x: Activations, shape: list[int], name: str = "") -> str:
        return self.node(
            "DequantizeLinear", self.node("Reshape", x.name, shape), x.scale, name=name
        )

    def linear(self, x: str, weight: Any, bias: Any, name: str = "") -> str:
        return self.node("Add", self.node("MatMul", x, weight.T), bias, name=name)

    def finished(self, shape: list[int | None], outputs: list[str], kind: int) -> np.ndarray:
        """The graph's bytes. Its one input is named `input`."""
        given = helper.make_tensor_value_info("input", kind, shape)
        results = [onnx.ValueInfoProto(name=name) for name in outputs]
        graph = helper.make_graph(self._nodes, "livetrack", [given], results, self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_MICROSOFT, 1)]
        model = helper.make_model(graph, opset_imports=versions, ir_version=8)
        return np.frombuffer(model.SerializeToString(), np.uint8)


def _scale_of(samples: Tensor) -> float:
    return float(np.quantile(samples.numpy(), 1 - _CLIPPED)) / 255


def _packed(weight: np.ndarray, stride: int, padding: int) -> np.ndarray:
    """The same filters of a grey picture, for rows that are folded into blocks of channels."""
    count, _, height, width = weight.shape
    wide = np.zeros((_PACKED // stride, count, height, 3 * _PACKED), "f4")
    for phase, filters in enumerate(wide):
        start = _PACKED + phase * stride - padding
        filters[..., start : start + width] = weight[:, 0]
    return wide.reshape(-1, height, 3, _PACKED).transpose(0, 3, 1, 2)
