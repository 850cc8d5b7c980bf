"""A closer look at the lids and irises of faces that are large enough to gain from it."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from livetrack.detector.measurement import Measurement
from livetrack.detector.network import Network, standardised
from livetrack.shape.crop import cut
from livetrack.shape.similarity import Similarity

_OUTER_CORNER, _INNER_CORNER, _IRIS = 0, 3, -1  # among the points of one eye
_SURER = 0.4  # of its errors: the rest is shared with the face network, and does not average out


class EyeNetwork:
    """Reads a right eye, or a left one in a mirror."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._network, self._pitch = Network(arrays["eyes"]), float(arrays["eye_pitch"])
        _, self._height, self._width = self._network.input_shape
        self.points = arrays["eye_points"].ravel()
        """Which of the model's points it measures."""
        self._corners = arrays["eye_points"][:, [_OUTER_CORNER, _INNER_CORNER]].ravel()
        self.irises = arrays["eye_points"][:, _IRIS]
        """(2,): which of the model's points are the right iris and the left."""

    def are_apart(self, points: np.ndarray) -> bool:
        """False near a profile, where the eyes give no line to cut along."""
        return abs(self._line(points)[1]) >= 0.7 * self._width * self._pitch

    def _line(self, points: np.ndarray) -> tuple[complex, complex]:
        """The middle of the right eye, and the way from there to that of the left."""
        a, b, c, d = points.take(self._corners).tolist()
        return (a + b) / 2, (c + d - a - b) / 2

    def refine(self, image: np.ndarray, faces: Sequence[tuple[Similarity, Measurement]]) -> None:
        """Improve each measurement in place. Its similarity maps its crop into `image`."""
        crops, strips, middle = [], [], complex(self._width - 1, self._height - 1) / 2
        for similarity, measurement in faces:
            # One strip through both eyes costs less to cut than two crops do.
            right, between = self._line(measurement.points)
            gap = round(abs(between) / self._pitch)
            to_crop = Similarity(between / gap, right - between / gap * middle)
            strip = cut(image, similarity.after(to_crop), gap + self._width, self._height)
            crops += [strip[:, : self._width], cv2.flip(strip[:, gap:], 1)]
            strips.append((measurement, to_crop, gap + self._width - 1))
        points, errors = self._network(standardised(crops), ["points", "errors"])
        points = points.view(complex).reshape(len(strips), 2, -1)
        variances = np.square(_SURER * self._pitch * errors).reshape(len(strips), -1)
        for number, (measurement, to_crop, last_column) in enumerate(strips):
            eyes, theirs = points[number], variances[number]
            eyes[1] = last_column - eyes[1].conj()
            ours = measurement.points.take(self.points)
            variance = np.square(measurement.errors.take(self.points))
            # The mean of the two networks, weighted by their precisions
            gain = variance / (variance + theirs)
            measurement.points[self.points] = ours + gain * (to_crop.apply(eyes.ravel()) - ours)
