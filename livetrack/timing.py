"""Time in seconds, so that nothing depends on the frame rate."""

import math


def is_due(start: float, before: float, now: float, interval: float) -> bool:
    """Whether a clock that ticks every `interval` from `start` has ticked since `before`.

    It runs a little early, so that rounding never moves a tick to the next frame.
    """
    return int((now - start) / interval + 0.01) != int((before - start) / interval + 0.01)


def share_of(elapsed: float, time_constant: float) -> float:
    """How far an exponential moving average moves towards a new value."""
    return -math.expm1(-elapsed / time_constant)
