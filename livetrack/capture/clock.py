"""Makes a video's timestamps into times that always rise."""

from collections.abc import Iterator
from typing import TypeVar

Item = TypeVar("Item")

_JUMP = 1.0  # seconds: a clock that goes back by more has started again
_LEAST_STEP = 1e-4


def rising(
    stamped: Iterator[tuple[Item, float | None]], interval: float
) -> Iterator[tuple[Item, float]]:
    """A frame whose stamp is missing or wrong comes `interval` seconds after the last."""
    last, offset, ahead = None, 0.0, None
    while current := ahead or next(stamped, None):
        (item, stamp), ahead = current, None
        following = 0.0 if last is None else last + interval
        t = following if stamp is None else stamp + offset
        if last is not None and t < last + _LEAST_STEP:
            offset += following - t if t < last - _JUMP else 0
            t = following
        elif last is not None and t > last + 10 * _JUMP:
            # After a true gap, the next frame is as late as this one.
            ahead = next(stamped, None)
            if ahead and ahead[1] is not None and ahead[1] + offset < t - _JUMP:
                t = following
        last = t
        yield item, t
