"""The convolutional local detectors of the shipped face model."""

import os

import numpy as np

from livetrack.detector.reading import Reading

# Unless told before it is imported, onnxruntime starts a thread that reports usage to its maker.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime


class Network:
    """An ONNX graph with one input, run on the calling thread alone."""

    def __init__(self, onnx: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(onnx, options, ["CPUExecutionProvider"])
        self._input = self._session.get_inputs()[0].name
        self._outputs = [output.name for output in self._session.get_outputs()]

    def __call__(self, array: np.ndarray) -> list[np.ndarray]:
        return self._session.run(self._outputs, {self._input: array})


class NetworkDetectors:
    follows = False

    def __init__(self, landmarks: bytes, candidates: bytes) -> None:
        self._landmarks, self._candidates = Network(landmarks), Network(candidates)

    def read(self, crop: np.ndarray, near: np.ndarray | None = None) -> Reading:
        points, errors, visible, presence, features = self._landmarks(crop)
        return Reading(points.view(complex)[:, 0], errors, visible, presence.item(), features)

    def candidates(self, reading: Reading) -> tuple[np.ndarray, np.ndarray]:
        points, confidences = self._candidates(reading.features)
        return points.view(complex)[..., 0], confidences
