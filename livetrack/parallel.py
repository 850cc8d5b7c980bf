"""Threads for work that OpenCV and onnxruntime do without holding Python's lock."""

import os
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

AHEAD = 4  # items for each thread


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def shielding_children() -> Iterator[None]:
    """Ctrl-C reaches the whole group, and is the parent's to handle. New processes inherit this."""
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def in_threads(
    work: Callable[[Item], Outcome], items: Iterable[Item], threads: int
) -> Generator[Outcome, None, None]:
    """Like `map`, but a few items ahead of its reader."""
    with ThreadPoolExecutor(threads, "livetrack worker") as pool:
        coming: deque[Future[Outcome]] = deque()
        for item in items:
            coming.append(pool.submit(work, item))
            if len(coming) >= AHEAD * threads:
                yield coming.popleft().result()
        while coming:
            yield coming.popleft().result()
