"""Threads for work that OpenCV and onnxruntime do without holding Python's lock."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

AHEAD = 4  # items for each thread


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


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
