"""What `train` tells its user: the error to expect, and a contact sheet of the worst pictures."""

from collections.abc import Sequence

import cv2
import numpy as np

from livetrack.shape.similarity import Similarity, as_points
from livetrack.training.validate import Outcome

_ACROSS, _DOWN, _PANEL = 4, 3, 320
_ANNOTATED, _FOUND, _TEXT = (80, 255, 80), (60, 60, 255), (255, 255, 255)


def point_order(names: Sequence[str], detected: np.ndarray) -> str:
    """A line that lists the landmarks, unless their names are only numbers."""
    if all(map(str.isdecimal, names)):
        return ""
    return f"the landmarks are, in order: {', '.join(repr(names[at]) for at in detected)}\n"


def summary(outcomes: Sequence[Outcome]) -> str:
    found = [outcome for outcome in outcomes if outcome.found is not None]
    text = f"cross-validation found the object in {len(found)} of {len(outcomes)} pictures"
    if not found:
        return text
    pixels = np.mean([outcome.error * outcome.example.scale for outcome in found])
    share = np.mean([outcome.error / _size(outcome) for outcome in found])
    return f"{text}; expect an error of {pixels:.2f} px, {share:.1%} of its size"


def contact_sheet(outcomes: Sequence[Outcome]) -> np.ndarray:
    """The worst first: the annotations in green, and what was found in red."""
    worst = sorted(outcomes, key=lambda outcome: -outcome.error / _size(outcome))
    panels = [_panel(outcome) for outcome in worst[: _ACROSS * _DOWN]]
    panels += [np.zeros_like(panels[0])] * (-len(panels) % _ACROSS)
    return np.vstack(
        [np.hstack(panels[at : at + _ACROSS]) for at in range(0, len(panels), _ACROSS)]
    )


def _size(outcome: Outcome) -> float:
    return float(np.ptp(as_points(outcome.example.shape), axis=0).max())


def _panel(outcome: Outcome) -> np.ndarray:
    example, found = outcome
    zoom, points = 0.75 * _PANEL / _size(outcome), as_points(example.shape)
    middle = complex(*(points.min(axis=0) + points.max(axis=0))) / 2
    move = Similarity(zoom, _PANEL / 2 * (1 + 1j) - zoom * middle)
    grey = cv2.warpAffine(example.image, move.matrix(), (_PANEL, _PANEL))
    panel = cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)
    for shape, colour in ((example.shape[example.known], _ANNOTATED), (found, _FOUND)):
        for point in [] if shape is None else np.rint(as_points(move.apply(shape))).astype(int):
            cv2.circle(panel, point.tolist(), 2, colour, -1, cv2.LINE_AA)
    verdict = "not found" if found is None else f"{outcome.error * example.scale:.1f} px"
    panel[:22] = panel[:22] // 3
    label = f"{verdict}  {example.name[-28:]}"
    cv2.putText(panel, label, (4, 16), cv2.FONT_HERSHEY_SIMPLEX, 0.5, _TEXT, 1, cv2.LINE_AA)
    return panel
