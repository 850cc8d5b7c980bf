"""Frame cost, start-up and memory."""

import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import psutil

import livetrack
from tools import data
from tools.benchmark.common import Row
from tools.peer.client import Peer

ROUNDS = 5
ENDPOINT = "tcp://127.0.0.1:5597"


def _costs(clip: str, max_faces: int = 1) -> np.ndarray:
    """(ours, peer's) x (mean wall, mean CPU, 99th percentile) in ms; the median round."""
    timed = list(islice(livetrack.frames(data.CLIPS / clip), 900))
    rounds: list[Any] = []
    with Peer() as peer:
        for _ in range(ROUNDS):
            tracker, wall = livetrack.Tracker(max_faces=max_faces), []
            cpu_start = time.process_time()
            for frame, t in timed:
                start = time.perf_counter()
                tracker.update(frame, t)
                wall.append(time.perf_counter() - start)
            ours = (wall, time.process_time() - cpu_start)
            peer.restart(max_num_faces=max_faces)
            theirs = peer.process([frame for frame, _ in timed])[1:]
            rounds.append(
                [(np.mean(w), cpu / len(w), np.percentile(w, 99)) for w, cpu in (ours, theirs)]
            )
    return 1000 * np.median(rounds, axis=0)


def frame_cost() -> Iterator[Row]:
    (wall, cpu, slowest), peer = _costs("head-turns.avi")
    yield Row("frame cost, head-turns: wall, ms", wall, peer[0], at_most=peer[0] / 2)
    yield Row("frame cost, head-turns: CPU, ms", cpu, peer[1], at_most=peer[1] / 2)
    yield Row("frame cost, head-turns: 99th percentile, ms", slowest, peer[2], at_most=peer[2])
    ours, theirs = _costs("no-face-bottles.mp4")
    yield Row("frame cost, empty room: CPU, ms", ours[1], theirs[1], at_most=cpu)
    yield Row("frame cost, empty room: 99th percentile, ms", ours[2], theirs[2], at_most=theirs[2])
    for clip, faces in (("hd.mp4", 1), ("face-then-none.mov", 1), ("four-faces.avi", 4)):
        ours, theirs = _costs(clip, faces)
        yield Row(f"frame cost, {clip}: wall, ms", ours[0], theirs[0])
        yield Row(f"frame cost, {clip}: 99th percentile, ms", ours[2], theirs[2], at_most=theirs[2])


def _command(*arguments: object) -> subprocess.Popen[bytes]:
    words = [sys.executable, "-m", "livetrack", *map(str, arguments)]
    return subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def start_and_delay() -> Iterator[Row]:
    with livetrack.subscribe(ENDPOINT, timeout=10) as results:
        started = time.perf_counter()
        with _command("run", data.CLIPS / "head-turns.avi", "--bind", ENDPOINT) as process:
            with_faces = (result for result in results if result.faces)
            next(with_faces)
            first_face = time.perf_counter() - started
            delays = [time.time() - (result.captured or 0) for result in islice(with_faces, 300)]
            resident = psutil.Process(process.pid).memory_info().rss
            process.terminate()
    yield Row("start of `run` to the first face, s", first_face, at_most=2)
    yield Row("delay from capture to a subscriber, ms", 1000 * float(np.mean(delays)))
    yield Row("memory of `run`, MB", resident / 1e6, at_most=250)


def _watched(*arguments: object) -> tuple[float, list[float]]:
    """A command's seconds, and its resident MB over that time."""
    started, samples = time.perf_counter(), []
    with _command(*arguments, "--overwrite") as process:
        watched = psutil.Process(process.pid)
        while process.poll() is None:
            samples.append(watched.memory_info().rss / 1e6)
            time.sleep(0.05)
    if process.returncode:
        raise SystemExit(f"livetrack {arguments[0]} failed")
    return time.perf_counter() - started, samples


def memory() -> Iterator[Row]:
    _, samples = _watched(
        "track", data.CLIPS / "talking.mp4", "--out", data.BUILD / "talking.jsonl"
    )
    yield Row("memory over talking.mp4: peak, MB", max(samples), at_most=250)
    growth = max(samples) - max(samples[: len(samples) // 2])
    yield Row("memory over talking.mp4: growth in its second half, MB", growth, at_most=2)


def analysis_scale() -> Iterator[Row]:
    once, tenfold = data.CLIPS / "talking.mp4", data.BUILD / "talking-tenfold.mp4"
    looping = [
        "ffmpeg",
        "-v",
        "error",
        "-y",
        "-stream_loop",
        "9",
        "-i",
        once,
        "-an",
        "-c",
        "copy",
        tenfold,
    ]
    subprocess.run(list(map(str, looping)), check=True)
    for name, clip, playing_time in (("talking.mp4", once, 200), ("ten times that", tenfold, 2000)):
        seconds, samples = _watched("analyze", clip, "--out", data.BUILD / "analysis")
        yield Row(f"analyze {name}: s", seconds, at_most=playing_time / 4)
        yield Row(f"analyze {name}: peak MB", max(samples), at_most=2000)


def training_scale() -> Iterator[Row]:
    for count, most in ((30, 60), (300, 600)):
        folder = data.BUILD / f"faces-{count}"
        folder.mkdir(parents=True, exist_ok=True)
        for picture in data.pictures("300w/train")[::6][:count]:
            shutil.copy(picture, folder)
            shutil.copy(picture.with_suffix(".pts"), folder)
        seconds, samples = _watched("train", folder, "--keep-odd", "--out", folder.with_suffix(".npz"))
        yield Row(f"train on {count} faces: s", seconds, at_most=most)
        yield Row(f"train on {count} faces: peak MB", max(samples), at_most=2000)
