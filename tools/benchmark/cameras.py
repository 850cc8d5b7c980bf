"""How many RTSP cameras one machine holds, and what a stream costs a proxy."""

import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import islice, takewhile

import numpy as np

from tools import data, rig
from tools.benchmark.common import Row
from tools.benchmark.processes import cpu_seconds, listening, new_endpoint, ours, running, theirs

_SECONDS = 12


def _ours(url: str, count: int) -> tuple[list[list[str]], list[str]]:
    endpoint = new_endpoint()
    return [ours("run", *[url] * count, "--bind", endpoint)], [endpoint]


def _theirs(url: str, count: int) -> tuple[list[list[str]], list[str]]:
    endpoints = [new_endpoint() for _ in range(count)]
    return [theirs("run", url, endpoint) for endpoint in endpoints], endpoints


def _dropped(start: Callable, url: str, count: int) -> float:
    """The share of the frames sent that were not published."""
    commands, endpoints = start(url, count)
    with ExitStack() as stack:
        messages = (m for m in stack.enter_context(listening(*endpoints)) if m["frame"] is not None)
        for words in commands:
            stack.enter_context(running(words))
        live: set[str] = set()
        while len(live) < count:
            live.add(next(messages)["source"])
        begin, heard = time.time() + 3 + count / 3, defaultdict(list)
        for message in takewhile(lambda m: m["received"] < begin + _SECONDS, messages):
            if message["received"] > begin:
                heard[message["source"]].append(message)
    return 1 - sum(map(len, heard.values())) / (30 * _SECONDS * count)


def many() -> Iterator[Row]:
    """The server and subscriber share the machine. All read one stream, so frames come at once."""
    clip = data.BUILD / "camera.mp4"
    words = f"-an -r 30 -c:v libx264 -preset veryfast -bf 0 -g 30 -b:v 1M -y {clip}".split()
    subprocess.run(
        ["ffmpeg", "-v", "error", "-i", data.CLIPS / "head-turns.avi", *words], check=True
    )
    with rig.Camera(data.BUILD) as camera:
        camera.switch_on("-c:v copy", rig.playing(clip))
        time.sleep(1)
        held = []
        for start in (_ours, _theirs):
            low, high = 0, 32
            while high - low > 1:
                middle = (low + high) // 2 if low else min(high // 2, 8)
                low, high = (
                    (middle, high) if _dropped(start, camera.url, middle) < 0.01 else (low, middle)
                )
            held.append(low)
    yield Row("640x480 RTSP streams held at 30 fps", held[0], held[1], at_least=held[1])


def proxy() -> Iterator[Row]:
    joined, sources = new_endpoint(), [new_endpoint() for _ in range(4)]
    with ExitStack() as stack:
        script = data.ROOT / "examples" / "proxy.py"
        process = stack.enter_context(running([sys.executable, str(script), joined, *sources]))
        for source in sources:
            stack.enter_context(running(ours("run", data.CLIPS / "desk.mp4", "--bind", source)))
        messages = stack.enter_context(listening(joined))
        list(islice(messages, 300))
        before, heard = cpu_seconds(process), list(islice(messages, 2400))
        cpu = (cpu_seconds(process) - before) / len(heard)
    yield Row(
        "a stream of one face at 30 fps: kB a second", 0.03 * np.mean([m["bytes"] for m in heard])
    )
    yield Row("its share of one core in the proxy, %", 100 * 30 * cpu)
