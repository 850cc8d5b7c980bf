"""Blinks, mouth, smile and brows from 0 to 1, measured on the face as seen from the front."""

from typing import NamedTuple

import numpy as np

from livetrack.shape import ibug
from livetrack.shape.similarity import clamp


class _Source(NamedTuple):
    region: str
    points: list[int]  # that must be in view
    side: int  # 1 on the person's left
    low: float  # cm: what few faces at rest go below
    high: float
    ignored: float = 0.0  # cm beyond the neutral face
    full: float = 0.0


_SOURCES = {
    "blink_left": _Source("eyes", list(ibug.LEFT_EYE), 1, 0.45, 1.4),
    "blink_right": _Source("eyes", list(ibug.RIGHT_EYE), -1, 0.45, 1.4),
    "mouth_open": _Source("mouth", list(ibug.INNER_LIPS), 0, -1.0, 0.3, 0.08, 3.0),
    "smile": _Source("mouth", [48, 54], 0, 0.0, 5.2, 0.15, 2.0),
    "brow_left": _Source("brows", list(ibug.LEFT_BROW), 1, 0.0, 9.0, 0.06, 0.65),
    "brow_right": _Source("brows", list(ibug.RIGHT_BROW), -1, 0.0, 9.0, 0.06, 0.65),
}
SIGNALS = tuple(_SOURCES)
_SHUT, _OPEN = 0.35, 0.92  # of the neutral gap between the lids
_SEEN = 0.6  # mean visibility
_TURNED_AWAY = 0.75  # the sine of the yaw beyond which the far eye and brow are hidden
# How the left brow's height, and the share of the lids' gap that shows, still vary with the head's
# backward axis: regressions on FairFace's labels
_BROW_TILT, _LIDS_YAW, _LIDS_PITCH = 0.3 + 0.49j, 0.46, 2.2


def _gauges() -> np.ndarray:
    """(signals, 2 * points): each is a linear measure of the face from the front, in cm."""
    gauges = np.zeros((len(SIGNALS), ibug.POINTS, 2))
    for signal, start, end, axis in (
        ("blink_left", [43, 44], [46, 47], 1),
        ("blink_right", [37, 38], [40, 41], 1),
        ("mouth_open", ibug.UPPER_LIP, ibug.LOWER_LIP, 1),
        ("smile", [48], [54], 0),
        ("smile", [48, 54], [33, 51], 1),
        ("brow_left", [22, 23, 24, 25], [27, 28, 42], 1),
        ("brow_right", [18, 19, 20, 21], [27, 28, 39], 1),
    ):
        gauge = gauges[SIGNALS.index(signal)]
        gauge[start, axis], gauge[end, axis] = -1 / len(start), 1 / len(end)
    return gauges.reshape(len(SIGNALS), -1)


GAUGES = _gauges()


class Signals:
    """One person's. Their zero is the neutral face that the slow features are measured from."""

    def __init__(self) -> None:
        self._neutral: dict[str, float] = {}

    def update(
        self, front: np.ndarray, back: complex, covered: np.ndarray | None, shares: dict[str, float]
    ) -> dict[str, float | None]:
        """`back` is where the head's backward axis points in the upright picture. `shares` says how
        far each region's neutral face has just moved towards this one.
        """
        signals: dict[str, float | None] = {}
        sizes = GAUGES.dot(front.view(np.float64)).tolist()
        shown = clamp(1 - _LIDS_YAW * back.real**2 - _LIDS_PITCH * back.imag**2, 0.5, 1)
        sizes[:2] = sizes[0] / shown, sizes[1] / shown
        sizes[-2] -= (_BROW_TILT.conjugate() * back).real
        sizes[-1] += (_BROW_TILT * back).real
        for (name, source), size in zip(_SOURCES.items(), sizes, strict=True):
            region, points, side, low, high, ignored, full = source
            hidden = covered is not None and covered[points].mean() < _SEEN
            if hidden or side * back.real < -_TURNED_AWAY:
                signals[name] = None
                continue
            neutral = self._neutral.get(name, size)
            neutral += shares[region] * (size - neutral)
            self._neutral[name] = neutral = clamp(neutral, low, high)
            if region == "eyes":
                signals[name] = clamp((_OPEN - size / neutral) / (_OPEN - _SHUT), 0.0, 1.0)
            else:
                signals[name] = clamp((size - neutral - ignored) / full, 0.0, 1.0)
        return signals
