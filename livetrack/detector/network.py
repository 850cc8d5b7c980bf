"""Runs the ONNX graphs of a model."""

import math
import os
from collections.abc import Sequence

import cv2
import numpy as np

# Unless told before it is imported, onnxruntime starts a thread that reports usage to its maker.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

STANDARD_GAIN, STANDARD_ZERO = 24, 112  # grey levels of a standard deviation, and of the mean


class Network:
    """An ONNX graph with one input, run on the calling thread alone.

    `onnx` holds the graph's bytes. `outputs` lists the names of its outputs, in order.
    """

    def __init__(self, onnx: np.ndarray) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        session = onnxruntime.InferenceSession(onnx.tobytes(), options, ["CPUExecutionProvider"])
        self._run, (given,) = session.run, session.get_inputs()
        self._input, self.input_shape = given.name, given.shape
        self.outputs = [output.name for output in session.get_outputs()]

    def __call__(self, array: np.ndarray, outputs: Sequence[str]) -> list[np.ndarray]:
        return self._run(outputs, {self._input: array})


def standardised(crops: Sequence[np.ndarray]) -> np.ndarray:
    """Grey crops of one size as an (n, height, width) uint8 batch, whatever their exposure.

    Each is scaled by the mean and spread of its middle, so that a bright window has no say.
    """
    height, width = crops[0].shape
    batch = np.empty((len(crops), height, width), np.uint8)
    for number, crop in enumerate(crops):
        mean, spread = cv2.meanStdDev(crop[height // 4 : -height // 4, width // 4 : -width // 4])
        gain = STANDARD_GAIN / math.hypot(spread.item(), 2)
        cv2.addWeighted(crop, gain, crop, 0, STANDARD_ZERO - gain * mean.item(), batch[number])
    return batch
