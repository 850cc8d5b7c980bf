"""Starts livetrack's commands and the peer's scripts, and watches what they use."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgpack
import psutil
import zmq

from tools import rig
from tools.peer import client

_SCRIPT = Path(client.__file__).with_name("script.py")
_READING = """
import sys, time, livetrack
started = time.perf_counter()
for _, t in livetrack.frames(sys.argv[1]):
    if int(sys.argv[2]):
        time.sleep(max(started + t - time.perf_counter(), 0))
"""


def ours(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "livetrack", *map(str, arguments)]


def theirs(*arguments: object) -> list[str]:
    python = client.python_with("mediapipe==0.10.21", "msgpack", "pyzmq")
    return [str(python), str(_SCRIPT), *map(str, arguments)]


def reading(path: Path, paced: bool) -> list[str]:
    """A program that only decodes, as livetrack does."""
    return [sys.executable, "-c", _READING, str(path), str(int(paced))]


def new_endpoint() -> str:
    return f"tcp://127.0.0.1:{rig.free_port()}"


@contextmanager
def running(words: list[str]) -> Iterator[psutil.Popen]:
    with psutil.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                process.kill()


def watched(words: list[str]) -> tuple[float, list[float]]:
    """A command's seconds, and its resident MB over that time."""
    started, samples = time.perf_counter(), []
    with running(words) as process:
        while process.poll() is None:
            samples.append(process.memory_info().rss / 1e6)
            time.sleep(0.02)
    if process.returncode:
        raise SystemExit(f"this failed: {' '.join(words)}")
    return time.perf_counter() - started, samples


def cpu_seconds(process: psutil.Process) -> float:
    return sum(sum(each.cpu_times()[:2]) for each in (process, *process.children(recursive=True)))


@contextmanager
def listening(*endpoints: str) -> Iterator[Iterator[dict[str, Any]]]:
    """Every message, with `received` and `bytes` added. It reads the peer's as well as ours."""

    def messages() -> Iterator[dict[str, Any]]:
        while True:
            payload = socket.recv()
            yield msgpack.unpackb(payload) | {"received": time.time(), "bytes": len(payload)}

    socket: zmq.Socket = zmq.Context.instance().socket(zmq.SUB)
    with socket:
        socket.rcvtimeo, socket.reconnect_ivl, socket.linger = 90_000, 10, 0
        socket.subscribe(b"")
        for endpoint in endpoints:
            socket.connect(endpoint)
        yield messages()
