"""Blinks, mouth, smile and brows from 0 to 1, measured on the face as seen from the front."""

import numpy as np

from livetrack.shape import ibug

SIGNALS = ("blink_left", "blink_right", "mouth_open", "smile", "brow_left", "brow_right")
# signal: (region, the landmarks that must be in view, what few faces at rest go below and above)
_SOURCES = {
    "blink_left": ("eyes", list(ibug.LEFT_EYE), (0.45, 1.4)),
    "blink_right": ("eyes", list(ibug.RIGHT_EYE), (0.45, 1.4)),
    "mouth_open": ("mouth", list(ibug.INNER_LIPS), (-1.0, 0.3)),
    "smile": ("mouth", [48, 54], (0.0, 5.2)),
    "brow_left": ("brows", list(ibug.LEFT_BROW), (0.0, 9.0)),
    "brow_right": ("brows", list(ibug.RIGHT_BROW), (0.0, 9.0)),
}
_SHUT, _OPEN = 0.35, 0.92  # of the neutral gap between the lids
_FULL = (2.6, 1.9, 0.65, 0.65)  # cm beyond the neutral face: mouth_open, smile and the brows
_IGNORED = (0.08, 0.15, 0.06, 0.06)  # cm
_TURNED_AWAY = 0.75  # the sine of the yaw beyond which the far eye and brow are hidden
# How the left brow's height still varies with the head's backward axis, in FairFace's labels
_BROW_TILT = 0.3 + 0.49j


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
        self, front: np.ndarray, back: complex, visible: np.ndarray, shares: dict[str, float]
    ) -> dict[str, float | None]:
        """`back` is where the head's backward axis points in the upright picture. `shares` says how
        far each region's neutral face has just moved towards this one.
        """
        covered = visible.min() < 0.5
        signals: dict[str, float | None] = dict.fromkeys(SIGNALS)
        away = (
            "_left" if back.real < -_TURNED_AWAY else "_right" if back.real > _TURNED_AWAY else "-"
        )
        sizes = GAUGES.dot(front.view(np.float64)).tolist()
        sizes[-2] -= (_BROW_TILT.conjugate() * back).real
        sizes[-1] += (_BROW_TILT * back).real
        for number, size in enumerate(sizes):
            name = SIGNALS[number]
            region, points, (low, high) = _SOURCES[name]
            if name.endswith(away) or (covered and visible[points].mean() < 0.6):
                continue
            neutral = self._neutral.get(name, size)
            neutral = min(max(neutral + shares[region] * (size - neutral), low), high)
            self._neutral[name] = neutral
            if region == "eyes":
                value = (_OPEN - size / neutral) / (_OPEN - _SHUT)
            else:
                value = (size - neutral - _IGNORED[number - 2]) / _FULL[number - 2]
            signals[name] = min(max(value, 0.0), 1.0)
        return signals
