"""Opens model files of versions 1 and 2."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from livetrack.detector.measurement import Measurement
from livetrack.detector.network import Network
from livetrack.detector.network_finder import NetworkFinder
from livetrack.shape import ibug
from livetrack.shape.similarity import as_points

VERSION_1_KIND = "network-2d"

Arrays = Mapping[str, np.ndarray]


def migrated(arrays: Arrays, shipped_head: Callable[[], Arrays]) -> Arrays:
    """The arrays of any version, as those of version 3, to which 4 only adds.

    Older files held no head shape.
    """
    version = int(arrays["version"])
    if version > 2:
        return arrays
    new = dict(arrays) | {"kind": np.array("klda")}
    if "landmarks" in new:
        levels = np.log(np.arange(256, dtype=np.float32) + 12) - 4.5
        new |= {"kind": np.array(VERSION_1_KIND), "finder_levels": levels, "mirror": ibug.MIRROR}
    new = {"name": np.array("face"), "markup": np.array(ibug.MARKUP)} | new
    if "dense_mean" in new:
        new |= {key: as_points(new[key]) for key in ("dense_mean", "dense_modes")}
    return new | dict(shipped_head()) if new["markup"] == ibug.MARKUP else new


class Version1Finder(NetworkFinder):
    """Its graph has the channels first, and gives the roll as an angle."""

    def _cells(self, levels: np.ndarray) -> np.ndarray:
        *rest, roll = self._network(levels, self._network.outputs)[0]
        return np.dstack([*rest, np.cos(roll), np.sin(roll)])


class Version1Detectors:
    """Their graphs take one plain crop, and give unnamed outputs in a fixed order."""

    follows = False

    def __init__(self, arrays: Arrays) -> None:
        self._face, self._candidates = Network(arrays["landmarks"]), Network(arrays["candidates"])

    def measure(
        self, crops: Sequence[np.ndarray], guesses: Sequence[np.ndarray] | None = None
    ) -> list[Measurement]:
        outputs = (self._face(np.ascontiguousarray(crop), self._face.outputs) for crop in crops)
        return [
            Measurement(points.view(complex)[:, 0], errors, visible, presence.item(), features)
            for points, errors, visible, presence, features in outputs
        ]

    def candidates(self, measurement: Measurement) -> tuple[np.ndarray, np.ndarray]:
        points, confidences = self._candidates(measurement.features, self._candidates.outputs)
        return points.view(complex)[..., 0], confidences
