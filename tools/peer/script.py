"""What a user of MediaPipe would write in place of livetrack's commands. It runs under any Python.

Usage: script.py run SOURCE ENDPOINT | track FILE OUT | detect FOLDER | play SOURCE | decode FILE
The last two only read, at the source's pace and as fast as they can, to show what that costs.
"""

import json
import queue
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import cv2
import numpy as np


def _frames(source: str, paced: bool) -> Iterator[np.ndarray]:
    live = "://" in source
    capture = cv2.VideoCapture(source, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1] * live)
    started = time.monotonic()
    while (frame := capture.read()[1]) is not None:
        if paced and not live:
            time.sleep(
                max(started + capture.get(cv2.CAP_PROP_POS_MSEC) / 1000 - time.monotonic(), 0)
            )
        yield frame


def _mesh(**options: Any) -> Any:
    import mediapipe

    mesh = mediapipe.solutions.face_mesh.FaceMesh(refine_landmarks=True, **options)

    def faces(frame: np.ndarray) -> list[dict]:
        found = mesh.process(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)).multi_face_landmarks or []
        height, width = frame.shape[:2]
        return [{"landmarks": [[p.x * width, p.y * height] for p in f.landmark]} for f in found]

    return faces


def run(source: str, endpoint: str) -> None:
    import msgpack
    import zmq

    socket: zmq.Socket = zmq.Context().socket(zmq.PUB)
    socket.bind(endpoint)
    faces, newest = _mesh(), queue.Queue[tuple](1)

    def capture() -> None:
        for number, frame in enumerate(_frames(source, paced=True)):
            with suppress(queue.Empty):
                newest.get_nowait()
            newest.put((frame, number, time.time()))

    threading.Thread(target=capture, daemon=True).start()
    while True:
        frame, number, captured = newest.get()
        message = {"source": endpoint, "frame": number, "captured": captured, "faces": faces(frame)}
        socket.send(msgpack.packb(message))


def track(source: str, output: str) -> None:
    faces = _mesh()
    with open(output, "w") as file:
        for frame in _frames(source, paced=False):
            print(json.dumps(faces(frame)), file=file)


def detect(folder: str) -> None:
    faces = _mesh(static_image_mode=True)
    for path in sorted(Path(folder).glob("*.jpg")):
        print(json.dumps(faces(cv2.imread(str(path)))))


def play(source: str) -> None:
    for _ in _frames(source, paced=True):
        pass


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
