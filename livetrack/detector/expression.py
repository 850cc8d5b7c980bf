"""Reads an expression off a face that has been turned to the front."""

from collections.abc import Mapping

import numpy as np

from livetrack.shape import ibug
from livetrack.shape.head import HeadFit

AXES = (
    *("jaw", "smile_left", "smile_right", "pucker", "sideways"),
    *("brow_left", "brow_right", "brow_inner"),
    *("lips", "lid_left", "lid_right"),
)
"""The ways that a face moves. Along the first eight, 1 is a full expression. The others are cm."""
_GAPS = ((ibug.UPPER_LIP, ibug.LOWER_LIP), ([43, 44], [47, 46]), ([37, 38], [41, 40]))


class ExpressionReader:
    """A small regressor, from the landmarks and the head's turn to a reading on each axis.

    A reading is the expression plus the person's own shape, which is 0 for the average face.
    """

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._layers = [
            (arrays[f"expression_weight{n}"], arrays[f"expression_bias{n}"]) for n in range(3)
        ]
        self.rest, self.spread = arrays["expression_rest"], arrays["expression_spread"]
        """(axes,): the mean and standard deviation of the readings of faces at rest."""
        self.moves = arrays["expression_moves"]
        """(axes, landmarks) complex: how far a unit of each axis moves the landmarks, in cm."""

    def read(self, fit: HeadFit) -> np.ndarray:
        """(axes,) float32."""
        (first, first_bias), (second, second_bias), (last, last_bias) = self._layers
        given = inputs_of(fit.front, fit.rotation)
        hidden = np.maximum(first.dot(given) + first_bias, 0)
        hidden = np.maximum(second.dot(hidden) + second_bias, 0)
        return last.dot(np.concatenate([hidden, given])) + last_bias

    def check(self, fit: HeadFit) -> complex:
        """Raises an error, or gives no finite number, if the arrays do not fit each other."""
        deviations = (self.read(fit) - self.rest) / np.sqrt(self.spread)
        shapes = {self.rest.shape, self.spread.shape, deviations.shape}
        if shapes != {(len(AXES),)} or self.moves.shape != (len(AXES), ibug.POINTS):
            raise ValueError("the population has other axes")
        if not np.iscomplexobj(self.moves):
            raise ValueError("the moves have no second coordinate")
        if max(np.abs(each).max() for each in (deviations, self.spread, self.moves)) > 1e3:
            raise ValueError("the readings are far from any face's")
        return complex(deviations.dot(self.moves).sum())


def inputs_of(front: np.ndarray, rotation: np.ndarray) -> np.ndarray:
    """Each landmark's x and y in cm, then those of the head's backward axis."""
    given = np.empty((ibug.POINTS + 1, 2), np.float32)
    given[:-1], given[-1] = front[: ibug.POINTS, :2], rotation[:2, 2]
    return given.ravel()


def gap_gauges() -> np.ndarray:
    """(3, inputs): the last three axes, which are plain distances."""
    gauges = np.zeros((len(_GAPS), ibug.POINTS + 1, 2))
    for gauge, (upper, lower) in zip(gauges, _GAPS, strict=True):
        gauge[upper, 1], gauge[lower, 1] = -1 / len(upper), 1 / len(lower)
    return gauges.reshape(len(_GAPS), -1)
