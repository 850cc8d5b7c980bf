"""What commands show while they work: the status line of `run`, and progress bars."""

import shutil
import sys
import time
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

from livetrack.result import Result

_REFRESH, _REFRESH_IN_LOG = 0.5, 5.0  # seconds


def progress(
    steps: Iterable[Any] | None, doing: str, total: int | None, unit: str = "frames"
) -> tqdm:
    # tqdm's own measure hides the bar on a terminal that reports no size.
    columns, rows = shutil.get_terminal_size()
    return tqdm(steps, doing, total, leave=False, ncols=columns - 1, nrows=rows, unit=f" {unit}")


class StatusLine:
    """Rewritten in place on a terminal. In a log it is a line every few seconds."""

    def __init__(self, endpoint: str) -> None:
        self._endpoint = endpoint
        self._on_terminal = sys.stderr.isatty()
        self._status = self._shown = ""
        self._restart(_REFRESH)

    def _restart(self, interval: float) -> None:
        self._since, self._interval, self._frames, self._cost = time.monotonic(), interval, 0, 0.0

    def update(self, result: Result, cost: float, dropped: int) -> None:
        if result.status != self._status:
            self._status = result.status
            self._restart(_REFRESH)
        elif result.t is not None:
            self._frames += 1
            self._cost += cost
        elapsed = time.monotonic() - self._since
        if elapsed < self._interval:
            return
        faces = len(result.faces)
        parts = (
            result.status,
            f"{faces} face{'' if faces == 1 else 's'}",
            f"{self._frames / elapsed:.1f} fps",
            f"{1000 * self._cost / max(self._frames, 1):.2f} ms",
            f"{dropped} dropped",
            self._endpoint,
        )
        self._show(" | ".join(parts))
        self._restart(_REFRESH if self._on_terminal else _REFRESH_IN_LOG)

    def _show(self, text: str) -> None:
        if self._on_terminal:
            self._shown = text.ljust(len(self._shown))[: shutil.get_terminal_size().columns - 1]
            print(f"\r{self._shown}", end="", file=sys.stderr, flush=True)
        else:
            print(text, file=sys.stderr)

    def close(self) -> None:
        if self._shown:
            print(file=sys.stderr)
