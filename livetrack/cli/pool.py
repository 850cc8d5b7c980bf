"""Shares a command's work between the cores."""

import multiprocessing
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from typing import Any

from livetrack.cli.status import show_notes
from livetrack.errors import LivetrackError
from livetrack.parallel import cores

_stopping: Any = None  # in a worker: the event that its parent sets


def in_processes(
    work: Callable[..., bool], jobs: list[tuple], stopped: Callable[[], bool]
) -> Iterator[bool]:
    """`work(*job, stopped)` for each job. Once `stopped`, those not yet begun are left out."""
    context = multiprocessing.get_context("spawn")
    stopping = context.Event()
    with ProcessPoolExecutor(min(cores(), len(jobs), 60), context, _prepare, (stopping,)) as pool:
        pending = {pool.submit(_do, work, job) for job in jobs}
        while pending:
            done, pending = wait(pending, 0.1)
            if stopped():
                stopping.set()
            try:
                yield from (future.result() for future in done)
            except BrokenProcessPool:
                raise LivetrackError("a worker process died, perhaps for want of memory") from None


def _prepare(stopping: Any) -> None:
    global _stopping
    _stopping = stopping
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    show_notes()


def _do(work: Callable[..., bool], job: tuple) -> bool:
    return _stopping.is_set() or work(*job, _stopping.is_set)
