"""The status line of `livetrack run`."""

import sys
import time

from tqdm import tqdm

from livetrack.result import Result

_REFRESH_ON_TERMINAL, _REFRESH_IN_LOG = 0.5, 5.0  # seconds


class StatusLine:
    """Rewritten in place on a terminal. In a log it is a line every few seconds."""

    def __init__(self, endpoint: str) -> None:
        self._endpoint = endpoint
        self._bar: tqdm | None = None
        self._status = ""
        self._since, self._frames, self._cost = time.monotonic(), 0, 0.0
        self._on_terminal = sys.stderr.isatty()
        self._interval = _REFRESH_ON_TERMINAL

    def update(self, result: Result, cost: float, dropped: int) -> None:
        if result.t is not None:
            self._frames += 1
            self._cost += cost
        elapsed = time.monotonic() - self._since
        if elapsed < (self._interval if result.status == self._status else _REFRESH_ON_TERMINAL):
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
        self._status = result.status
        self._since, self._frames, self._cost = time.monotonic(), 0, 0.0

    def _show(self, text: str) -> None:
        if not self._on_terminal:
            print(text, file=sys.stderr)
            self._interval = _REFRESH_IN_LOG
        elif self._bar is None:
            self._bar = tqdm(desc=text, bar_format="{desc}", dynamic_ncols=True)
        else:
            self._bar.set_description_str(text)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
