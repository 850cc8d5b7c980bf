"""What commands show while they work: notes, the status line of `run`, and progress bars."""

import logging
import shutil
import sys
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from concurrent.futures import Future

    from tqdm import tqdm

    from livetrack.outputs.packet import Packet

_REFRESH, _REFRESH_IN_LOG = 0.5, 5.0  # seconds
_PREFIXES = {logging.WARNING: "Warning: ", logging.ERROR: "Error: "}


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        text = _PREFIXES.get(record.levelno, "") + record.getMessage()
        with suppress(OSError):  # a log on a full disk must not stop the tracker
            if sys.stderr.isatty():  # over the status line
                text = "\r" + text.ljust(shutil.get_terminal_size().columns - 1)
            if bars := sys.modules.get("tqdm"):  # it is imported only where there is a bar
                bars.tqdm.write(text, sys.stderr)
            else:
                sys.stderr.write(text + "\n")


def show_notes() -> None:
    log = logging.getLogger("livetrack")
    log.handlers, log.propagate = [_Notes()], False
    log.setLevel(logging.INFO)


def progress(
    steps: Iterable[Any] | None, doing: str, total: int | None, unit: str = "frames"
) -> "tqdm":
    from tqdm import tqdm

    # tqdm's own measure hides the bar on a terminal that reports no size.
    columns, rows = shutil.get_terminal_size()
    return tqdm(steps, doing, total, leave=False, ncols=columns - 1, nrows=rows, unit=f" {unit}")


class StatusLine:
    """Rewritten in place on a terminal. In a log it is a line every few seconds."""

    name = "the status line"

    def __init__(self, endpoint: str) -> None:
        from concurrent.futures import ThreadPoolExecutor

        self._endpoint = endpoint
        self._on_terminal = sys.stderr.isatty()
        self._sources: dict[str, tuple[str, int, int]] = {}  # status, faces and frames dropped
        self._shown = ""
        # A console takes no text while some is selected on Windows, or after Ctrl-S elsewhere.
        self._printer = ThreadPoolExecutor(1, "livetrack status")
        self._printing: Future[None] = self._printer.submit(lambda: None)  # it starts the thread
        self._restart(_REFRESH)

    def _restart(self, interval: float) -> None:
        self._since, self._interval, self._frames, self._cost = (
            time.perf_counter(),
            interval,
            0,
            0.0,
        )

    def send(self, packet: "Packet") -> None:
        message = packet.message
        before = self._sources.get(message["source"], ("",))[0]
        self._sources[message["source"]] = message["status"], len(message["faces"]), packet.dropped
        if message["status"] != before:
            self._restart(_REFRESH)
        elif message["t"] is not None:
            self._frames += 1
            self._cost += packet.cost
        elapsed = time.perf_counter() - self._since
        if elapsed < self._interval:
            return
        statuses, faces, dropped = zip(*self._sources.values(), strict=True)
        counts = (f"{count} {status}" for status, count in Counter(statuses).items())
        parts = (
            ", ".join(counts) if len(statuses) > 1 else statuses[0],
            f"{sum(faces)} face{'' if sum(faces) == 1 else 's'}",
            f"{self._frames / elapsed:.1f} fps",
            f"{1000 * self._cost / max(self._frames, 1):.2f} ms",
            f"{sum(dropped)} dropped",
            self._endpoint,
        )
        self._restart(_REFRESH if self._on_terminal else _REFRESH_IN_LOG)
        if self._printing.done():
            self._printing = self._printer.submit(self._show, " | ".join(parts))

    def _show(self, text: str) -> None:
        if self._on_terminal:
            self._shown = text.ljust(len(self._shown))[: shutil.get_terminal_size().columns - 1]
            print(f"\r{self._shown}", end="", file=sys.stderr, flush=True)
        else:
            sys.stderr.write(text + "\n")  # in one piece, so that no note lands inside it

    def close(self) -> None:
        self._printer.shutdown()
        if self._shown:
            with suppress(OSError):  # the terminal has been closed
                print(file=sys.stderr)
