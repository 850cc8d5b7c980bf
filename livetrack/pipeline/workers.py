"""Many sources, each tracked in a process of its own, which is restarted if it dies or hangs."""

import itertools
import logging
import multiprocessing
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from multiprocessing.connection import wait
from typing import TYPE_CHECKING, Any

from livetrack.errors import LivetrackError
from livetrack.message.writing import Run, to_message
from livetrack.outputs.packet import Packet
from livetrack.parallel import shielding_children
from livetrack.pipeline.settings import Settings
from livetrack.pipeline.worker_process import work
from livetrack.result import Result, Status

if TYPE_CHECKING:
    from livetrack.pipeline.live import Commands
    from livetrack.pipeline.remote import Command

_SILENT = 0.49  # seconds, after which the parent speaks for a worker
_STALLED, _HUNG, _SLOW_START = 1.5, 10.0, 120.0
_RESTART_AFTER = 0.5
_MOST_PIPES = 63  # that Windows can wait on at once, before Python 3.13

log = logging.getLogger("livetrack")


class _Worker:
    def __init__(self, source: str, name: str, settings: Settings) -> None:
        self.name, self._arguments = name, (source, name, settings)
        self.ended = self.failed = False
        self._last = Run(name).message(Result(status="connecting"))
        self._sequence, self._spoke = itertools.count(), 0.0
        self._watch: Command = {"do": "watch", "on": False}
        self._start()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        self.pipe: Any = ours
        self._process = context.Process(target=work, args=(theirs, *self._arguments), daemon=True)
        with shielding_children():
            self._process.start()
        theirs.close()
        self._heard, self._patience = time.perf_counter(), _SLOW_START
        self.tell(self._watch)

    def tell(self, command: "Command") -> None:
        self._watch = command if command["do"] == "watch" else self._watch
        with suppress(OSError):
            if self.pipe:
                self.pipe.send(command)

    def receive(self) -> Iterator[Packet]:
        try:
            news = self.pipe.recv()
        except (EOFError, OSError):
            self.stop()
            if not self.ended:
                log.warning("the process of %s stopped; starting another", self.name)
            return
        self._heard, self._patience = time.perf_counter(), _HUNG
        if isinstance(news, Packet):
            yield self._stamped(news)
        elif isinstance(news, LivetrackError):
            log.error("%s", news)
            self.failed = True
            yield from self.end(str(news))
        else:
            log.log(*news)

    def supervise(self) -> Iterator[Packet]:
        silence = time.perf_counter() - self._heard
        if self.ended:
            return
        if self.pipe is None and silence > _RESTART_AFTER:
            self._start()
        elif self.pipe and silence > self._patience and not wait([self.pipe], 0):
            self._process.kill()
        if time.perf_counter() - self._spoke > _SILENT:
            gone = self._patience == _SLOW_START or self.pipe is None or silence > _STALLED
            status = self._last["status"]
            yield self._status("reconnecting" if gone and status == "live" else status)

    def end(self, failure: str | None = None) -> Iterator[Packet]:
        if not self.ended:
            yield self._status("ended")._replace(failure=failure)

    def stop(self) -> None:
        self._process.kill()
        if self.pipe:
            self._process.join()
            self.pipe.close()
        self.pipe = None

    def _status(self, status: Status) -> Packet:
        result = Result(status=status, source=self.name, run=self._last["run"])
        return self._stamped(Packet(to_message(result)))

    def _stamped(self, packet: Packet) -> Packet:
        """The parent counts a run's messages, since some of them are its own."""
        if packet.message["run"] != self._last["run"]:
            self._sequence = itertools.count()
        packet.message["seq"] = next(self._sequence)
        self._last, self._spoke = packet.message, time.perf_counter()
        self.ended = packet.message["status"] == "ended"
        return packet


def track_many(
    sources: dict[str, str], settings: Settings, commands: "Commands", stopped: Callable[[], bool]
) -> Generator[Packet, Any, None]:
    """`sources` is by name. One that cannot go on is reported, and the others do."""
    workers = [_Worker(source, name, settings) for name, source in sources.items()]
    try:
        next_round = 0.0
        while not stopped() and any(worker.pipe or not worker.ended for worker in workers):
            pipes = {worker.pipe: worker for worker in workers if worker.pipe}
            for pipe in _ready(list(pipes), 0.05):
                yield from pipes[pipe].receive()
            if time.perf_counter() > next_round:
                next_round = time.perf_counter() + 0.02
                for command, worker in itertools.product(commands(), workers):
                    if command.get("source", worker.name) == worker.name:
                        worker.tell(command)
                for worker in workers:
                    yield from worker.supervise()
        for worker in workers:
            yield from worker.end()
    finally:
        for worker in workers:
            worker.stop()
    if failed := [worker.name for worker in workers if worker.failed]:
        raise LivetrackError(f"could not track {', '.join(failed)}")


def _ready(pipes: list[Any], timeout: float) -> list[Any]:
    if not pipes:  # on Windows, waiting for nothing returns at once
        time.sleep(timeout)
        return []
    most, rest = pipes[:_MOST_PIPES], pipes[_MOST_PIPES:]
    early = wait(rest, 0) if rest else []
    return early + wait(most, 0 if early else timeout)
