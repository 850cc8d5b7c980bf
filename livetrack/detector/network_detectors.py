"""The convolutional local detectors of the shipped face model."""

from collections.abc import Mapping, Sequence

import numpy as np

from livetrack.detector.measurement import Measurement
from livetrack.detector.network import Network, standardised

_OUTPUTS = ["points", "errors", "visible", "presence", "depths"]


class NetworkDetectors:
    """One network reads every point of every crop in a single call."""

    follows = False

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._face, self._candidates = Network(arrays["landmarks"]), Network(arrays["candidates"])

    def measure(
        self, crops: Sequence[np.ndarray], guesses: Sequence[np.ndarray] | None = None
    ) -> list[Measurement]:
        names = _OUTPUTS if guesses else [*_OUTPUTS, "features"]
        points, errors, visible, presence, depths, *features = self._face(
            standardised(crops), names
        )
        points = points.view(complex)
        return [
            Measurement(
                points[n],
                errors[n],
                visible[n],
                presence.item(n),
                features[0][n : n + 1] if features else None,
                depths[n],
            )
            for n in range(len(crops))
        ]

    def candidates(self, measurement: Measurement) -> tuple[np.ndarray, np.ndarray]:
        points, confidences = self._candidates(measurement.features, ["points", "confidences"])
        return points[0].view(complex), confidences[0]
