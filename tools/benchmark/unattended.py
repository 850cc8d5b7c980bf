"""Cameras that fail, processes that are held up, and subscribers that stall."""

import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numpy as np
import psutil

import livetrack
from tools import rig
from tools.benchmark.common import Row
from tools.benchmark.processes import listening, new_endpoint, ours, running

FAULTS = 100
_BITS = 16


@contextmanager
def _camera() -> Iterator[rig.Camera]:
    with TemporaryDirectory() as folder, rig.Camera(Path(folder)) as camera:
        yield camera


def _seconds_until(messages: Iterator[dict], wanted: Callable[[dict], Any]) -> float:
    started = time.time()
    return next(m for m in messages if m["received"] > started and wanted(m))["received"] - started


def _held(process: psutil.Process) -> np.ndarray:
    if sys.platform == "win32":
        files = process.num_handles()
    else:
        files = process.num_fds()
    return np.array([process.num_threads(), files, process.memory_info().rss / 1e6])


def faults() -> Iterator[Row]:
    """The feed ends, the server dies, or both freeze; then it comes back in another form."""
    endpoint, noticed, back, held = new_endpoint(), [], [], []
    encodings = cycle([rig.H264, f"{rig.H265} -s 320x320", rig.LOSSY, f"{rig.H264} -s 640x640"])
    with (
        _camera() as camera,
        listening(endpoint) as messages,
        running(ours("run", camera.address(), "--bind", endpoint)) as run,
    ):
        for fail in islice(
            cycle([camera.stop_feed, camera.switch_off, camera.freeze]), FAULTS + 12
        ):
            camera.switch_on(next(encodings))
            back.append(_seconds_until(messages, lambda m: m["faces"]))
            list(islice(messages, 30))
            held.append(_held(run))
            fail()
            noticed.append(_seconds_until(messages, lambda m: m["status"] == "reconnecting"))
            if fail == camera.freeze:
                camera.switch_off()
        started = time.perf_counter()
        run.send_signal(signal.SIGINT)
        run.wait()
        exiting = time.perf_counter() - started
    # Twelve faults make one round of every kind, in which the buffers reach their size.
    threads, descriptors, megabytes = np.max(held[-12:], axis=0) - np.max(held[:12], axis=0)
    yield Row(f"{FAULTS} faults: the slowest `reconnecting`, s", max(noticed), at_most=2)
    yield Row("the slowest return of faces, from the feed's start, s", max(back[1:]), at_most=3)
    yield Row("threads and descriptors gained", threads + descriptors, at_most=0)
    yield Row("memory gained, MB", megabytes, at_most=5)
    yield Row("Ctrl-C while reconnecting, s", exiting, at_most=1)


def stopping() -> Iterator[Row]:
    for state in ("absent", "live", "frozen", "frozen from the start"):
        endpoint = new_endpoint()
        with _camera() as camera, listening(endpoint) as messages:
            if state != "absent":
                camera.switch_on()
            camera.freeze(state == "frozen from the start")
            with running(ours("run", camera.address(), "--bind", endpoint)) as run:
                _seconds_until(messages, lambda m: m["faces"] or m["status"] == "reconnecting")
                camera.freeze("frozen" in state)
                time.sleep(0.1)
                started = time.perf_counter()
                run.send_signal(signal.SIGINT)
                run.wait()
                yield Row(f"Ctrl-C, camera {state}: s", time.perf_counter() - started, at_most=1)


def _feed_counter(pipe: Any, sent: list[float]) -> None:
    """A real face, with the frame's number in black and white along the top."""
    frames = [cv2.resize(frame, (640, 480)) for frame, _ in islice(livetrack.frames(rig.CLIP), 60)]
    started = time.time()
    with suppress(OSError, ValueError):  # the camera has been switched off
        for number, frame in enumerate(cycle(frames)):
            frame[:16] = 255 * ((number >> np.arange(640) * _BITS // 640) & 1)[:, None]
            time.sleep(max(started + number / 30 - time.time(), 0))
            sent.append(time.time())
            pipe.write(frame.tobytes())
            pipe.flush()


def _read_counter(how: str, url: str) -> None:
    """In a process of its own: print each frame's number, and when it had been dealt with."""
    if how == "bare":
        capture = cv2.VideoCapture(url, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
        frames: Iterator[Any] = (capture.read()[1] for _ in cycle([0]))
    else:
        tracker = livetrack.Tracker()
        frames = (
            frame for frame, t in livetrack.frames(url, wait=True) if tracker.update(frame, t)
        )
    for frame in frames:
        bits = frame[8, 640 // _BITS // 2 :: 640 // _BITS, 1] > 128
        print(bits @ (1 << np.arange(_BITS)), time.time(), flush=True)


def stream_delay() -> Iterator[Row]:
    raw = "ffmpeg -probesize 32 -f rawvideo -pix_fmt bgr24 -s 640x480 -r 30 -i -"
    sent: list[float] = []

    @contextmanager
    def reader(how: str) -> Iterator[tuple[subprocess.Popen, Iterator[tuple[float, float]]]]:
        program = f"from {__name__} import _read_counter as r; r({how!r}, {camera.url!r})"
        pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen([sys.executable, "-c", program], **pipes) as process:
            lines = (line.split() for line in process.stdout or ())
            try:
                yield process, ((float(t), float(t) - sent[int(number)]) for number, t in lines)
            finally:
                process.kill()

    def recovery(delays: Iterator[tuple[float, float]]) -> float:
        started = time.time()
        return next(t for t, delay in delays if t > started and delay < 0.15) - started

    with _camera() as camera:
        pipe = camera.switch_on(f"{rig.H264} -g 60 -pix_fmt yuv420p", raw.split())
        threading.Thread(target=_feed_counter, args=(pipe, sent), daemon=True).start()
        time.sleep(2)
        with reader("bare") as (_, delays):
            bare = 1000 * np.median([delay for _, delay in islice(delays, 90, 240)])
        with reader("ours") as (process, delays):
            mine = 1000 * np.median([delay for _, delay in islice(delays, 90, 240)])
            yield Row("RTSP delay of a bare OpenCV read, ms", bare)
            yield Row("RTSP delay, tracking included, ms", mine, at_most=bare + 33)
            psutil.Process(process.pid).suspend()
            time.sleep(10)
            psutil.Process(process.pid).resume()
            yield Row("current again after 10 s suspended, s", recovery(delays), at_most=1)
            for _ in range(100):  # a fiftieth of the time, for 10 s
                psutil.Process(process.pid).suspend()
                time.sleep(0.098)
                psutil.Process(process.pid).resume()
                time.sleep(0.002)
            yield Row("current again after 10 s starved of CPU, s", recovery(delays), at_most=1)


_STALLING = """
import sys, time, zmq
sockets = [zmq.Context.instance().socket(zmq.SUB) for _ in range(10)]
for socket in sockets:
    socket.subscribe(b"")
    socket.connect(sys.argv[1])
while time.sleep(0.25) is None:
    for socket in sockets:
        while socket.poll(0):
            socket.recv()
"""


def subscribers() -> Iterator[Row]:
    """Of 50 in five processes, 30 read, 10 are suspended and 10 are killed."""
    from livetrack.outputs.publisher import Publisher
    from livetrack.pipeline.live import track_live
    from livetrack.pipeline.settings import Settings

    settings = Settings(None, 1, None, 60, 0, False)

    def cost() -> float:
        costs = []
        with closing(track_live(settings.source(rig.CLIP), "clip", settings, tuple, bool)) as live:
            for packet in live:
                started = time.perf_counter()
                publisher.send(packet)
                costs.append(packet.cost + time.perf_counter() - started)
        return 1000 * float(np.mean(costs[10:]))

    with closing(Publisher(new_endpoint())) as publisher:
        rounds = []
        for _ in range(3):
            alone = cost()
            with ExitStack() as stack:
                words = [sys.executable, "-c", _STALLING, publisher.name]
                readers = [stack.enter_context(running(words)) for _ in range(5)]
                time.sleep(2)
                readers[0].suspend()
                threading.Timer(3, readers[1].kill).start()
                rounds.append((alone, cost()))
        alone, crowded = np.median(rounds, axis=0)
        yield Row("frame cost at 30 fps, sending included, with no subscriber: ms", alone)
        yield Row("with 50 subscribers: ms", crowded, at_most=1.2 * alone)
        with (
            running(words) as stalled,
            closing(track_live(settings.source(rig.CLIP), "clip", settings, tuple, bool)) as live,
        ):
            time.sleep(1)
            stalled.suspend()
            packet, sizes = next(p for p in live if p.message["faces"]), []
            for _ in range(2):
                for _ in range(50_000):
                    publisher.send(packet)
                sizes.append(psutil.Process().memory_info().rss / 1e6)
        yield Row(
            "growth over 50,000 more messages to stalled readers, MB", np.ptp(sizes), at_most=1
        )
