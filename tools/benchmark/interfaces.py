"""Everything that a user calls, beside a script that does the same with MediaPipe."""

import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import islice

import msgpack
import numpy as np
import zmq
from scipy.linalg import solveh_banded

import livetrack
from livetrack.arca.solver import autoregressive_precision
from livetrack.message.writing import Run
from tools import data
from tools.benchmark.common import Row
from tools.benchmark.processes import (
    cpu_seconds,
    listening,
    new_endpoint,
    ours,
    reading,
    running,
    theirs,
    watched,
)

_CLIP = data.CLIPS / "head-turns.avi"
_FRAMES = 360


def _live(words: list[str], endpoint: str) -> list[float]:
    """Seconds to the first face; CPU, delay and its 99th percentile in ms; and MB."""
    with listening(endpoint) as messages:
        started = time.time()
        with running(words) as process:
            faces = (message for message in messages if message["faces"])
            first_face = next(faces)["received"] - started
            start, before = next(islice(faces, 30, None))["frame"], cpu_seconds(process)
            heard = list(islice(faces, _FRAMES))
            cpu = (cpu_seconds(process) - before) / (heard[-1]["frame"] - start)
            resident = process.memory_info().rss
    delays = [1000 * (message["received"] - message["captured"]) for message in heard]
    return [first_face, 1000 * cpu, np.mean(delays), np.percentile(delays, 99), resident / 1e6]


def _playing(words: list[str]) -> float:
    """ms of CPU for each frame."""
    with running(words) as process:
        time.sleep(1)
        before = cpu_seconds(process)
        time.sleep(_FRAMES / 30)
        return 1000 * (cpu_seconds(process) - before) / _FRAMES


def live() -> Iterator[Row]:
    endpoint = new_endpoint()
    both = (ours("run", _CLIP, "--bind", endpoint), theirs("run", _CLIP, endpoint))
    mine, peer = np.median([[_live(words, endpoint) for words in both] for _ in range(3)], axis=0)
    mine[1] -= _playing(reading(_CLIP, paced=True))
    peer[1] -= _playing(theirs("play", _CLIP))
    for column, (measure, share) in enumerate(
        (
            ("start of `run` to the first face, s", 1),
            ("CPU of `run` for each frame, beyond decoding, ms", 1 / 3),
            ("delay from capture to a subscriber, ms", 1 / 2),
            ("delay: 99th percentile, ms", 1 / 2),
            ("memory of `run`, MB", 1),
        )
    ):
        yield Row(measure, mine[column], peer[column], at_most=share * peer[column])


def track() -> Iterator[Row]:
    for clip in ("talking.mp4", "hd.mp4"):
        path = data.CLIPS / clip
        decoding = watched(reading(path, paced=False))[0]
        peer = watched(theirs("track", path, data.BUILD / "peer.jsonl"))[0]
        yield Row(f"decoding {clip} alone: s", decoding)
        for suffix in (".jsonl", ".csv", ".npz", ".mp4"):
            output = data.BUILD / f"tracked{suffix}"
            seconds, samples = watched(ours("track", path, "--out", output, "--overwrite"))
            yield Row(f"track {clip} to {suffix}: s", seconds, peer, max(1.25 * decoding, peer / 3))
            if (clip, suffix) == ("talking.mp4", ".jsonl"):
                growth = max(samples) - max(samples[: len(samples) // 2])
                yield Row("its memory's growth in the second half, MB", growth, at_most=2)
    copies = [shutil.copy(_CLIP, data.BUILD / f"copy{number}.avi") for number in range(8)]
    for count in (1, 8):
        words = ours("track", *copies[:count], "--out", data.BUILD / "{name}.csv", "--overwrite")
        yield Row(f"track {count} of head-turns.avi at once: s", watched(words)[0])


def detect() -> Iterator[Row]:
    for folder in ("300w/common", "no-faces"):
        mine, peer = (watched(who("detect", data.DATA / folder))[0] for who in (ours, theirs))
        yield Row(f"detect on {folder}: s", mine, peer, at_most=peer)


def subscribe() -> Iterator[Row]:
    program = (
        "import time; t = time.time(); from livetrack import subscribe; print(time.time() - t)"
    )
    imports = [float(subprocess.check_output([sys.executable, "-c", program])) for _ in range(7)]
    yield Row("importing `subscribe`, ms", 1000 * float(np.median(imports)), at_most=150)
    result, count = livetrack.Tracker().update(*next(livetrack.frames(_CLIP))), 30_000
    payload, endpoint = msgpack.packb(Run("camera").message(result, 0, 0.0)), new_endpoint()
    socket: zmq.Socket = zmq.Context.instance().socket(zmq.XPUB)
    with socket:
        socket.sndhwm = 0
        socket.bind(endpoint)
        with livetrack.subscribe(endpoint, latest=False) as results:
            socket.recv()
            started = time.perf_counter()
            for _ in range(count):
                socket.send(payload)
            for _ in islice(results, count):
                pass
            rate = count / (time.perf_counter() - started)
    yield Row("messages that `subscribe` reads in a second", rate, at_least=10_000)


def arca() -> Iterator[Row]:
    """On 300 real frames of 28,899 pixels."""
    frames = islice(livetrack.frames(data.CLIPS / "lips.mp4"), 300)
    X = np.array([frame[100:439:2, 60:402:2, 1].ravel()[:28_899] for frame, _ in frames], float).T
    X = X - X.mean(axis=1, keepdims=True)
    seconds = []
    for _ in range(5):
        started = time.perf_counter()
        fit = livetrack.fit_arca(X)
        seconds.append(time.perf_counter() - started)
    precision = autoregressive_precision(np.full(299, 0.9), 0.9)
    bands = 10 * np.array([np.append(0, precision.beside), precision.diagonal + 0.1])
    total, started = np.square(X).sum(), time.perf_counter()
    V, cost = np.random.default_rng(0).normal(size=(30, 300)), np.inf
    yield Row("fit_arca at the paper's size: s", float(np.median(seconds)))
    for digits in (4, 6, 9):
        while cost > (1 + 10.0**-digits) * fit.cost:
            left, _, right = np.linalg.svd(X @ V.T, full_matrices=False)
            projected = (left @ right).T @ X
            V = solveh_banded(bands, projected.T).T
            cost = total - (projected * V).sum()
        times = (time.perf_counter() - started) / float(np.median(seconds))
        target = 20 if digits == 9 else None
        yield Row(
            f"the alternation, to the same cost in {digits} digits: times as long",
            times,
            at_least=target,
        )
