"""Shares a command's work between the cores."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from typing import Any

from livetrack.cli.status import show_notes
from livetrack.errors import LivetrackError
from livetrack.parallel import cores, shielding_children

_stopping: Any = None  # in a worker: the event that its parent sets


def in_processes(
    work: Callable[..., bool], jobs: list, stopped: Callable[[], object]
) -> Iterator[bool]:
    """`work(job, stopped)` for each job, in the order that they finish."""
    context = multiprocessing.get_context("spawn")
    stopping = context.Event()
    with ProcessPoolExecutor(min(cores(), len(jobs), 60), context, _prepare, (stopping,)) as pool:
        with shielding_children():
            pending = {pool.submit(_do, work, job) for job in jobs}
        while pending:
            done, pending = wait(pending, 0.1)
            if stopped():
                stopping.set()
            try:
                yield from (future.result() for future in done)
            except BrokenProcessPool:
                for worker in multiprocessing.active_children():
                    worker.kill()
                if stopped():  # the signal reached a worker that was still starting
                    return
                raise LivetrackError("a worker process died, perhaps for want of memory") from None


def _prepare(stopping: Any) -> None:
    """A signal may reach the whole group, and is the parent's to handle."""
    global _stopping
    _stopping = stopping
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    if sys.platform == "win32":
        signal.signal(signal.SIGBREAK, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    show_notes()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do(work: Callable[..., bool], job: Any) -> bool:
    return work(job, _stopping.is_set)
