"""Webcams that behave as OpenCV 5.1's source says its four back ends do.

`python -m tests.webcams SCENE.json WORDS...` is `livetrack WORDS...` on a machine with the scene's
system and cameras. The file is read again all the time, so that a test can unplug a camera.
What the cameras do is printed.
"""

import json
import sys
import time
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
from cv2 import CAP_PROP_FOURCC as FOURCC
from cv2 import CAP_PROP_FPS as FPS
from cv2 import CAP_PROP_FRAME_HEIGHT as HEIGHT
from cv2 import CAP_PROP_FRAME_WIDTH as WIDTH

from livetrack.capture import demo, devices
from livetrack.cli import main

# A camera on USB 2: the rates of each format at each size.
SIZES = (640, 480), (960, 540), (960, 720), (1024, 768), (1280, 720)
RATES = {
    "YUYV": {size: (30, 15, 10) if size == SIZES[0] else (10, 5) for size in SIZES},
    "MJPG": {size: (60, 30, 15, 10) if size == SIZES[0] else (30, 15, 10) for size in SIZES},
}
PORTRAIT = next(demo.read_demo())[0]
_scene = {}


def scene():
    with suppress(OSError, ValueError):  # the test is writing it
        _scene.update(json.loads(Path(sys.argv[1]).read_bytes()))
    return _scene


def cameras(back_end):
    """By the back end's own index."""
    found = scene()["cameras"]
    if back_end == cv2.CAP_V4L2:
        return {camera.get("node", index): camera for index, camera in enumerate(found)}
    if back_end == cv2.CAP_MSMF:
        found = [camera for camera in found if not camera.get("virtual")]
    return dict(enumerate(found[::-1] if back_end == cv2.CAP_DSHOW else found))


def nearest_size(size):
    return min(SIZES, key=lambda each: abs(each[0] - size[0]) + abs(each[1] - size[1]))


class Capture:
    """What the back ends share."""

    def __init__(self, camera):
        self.camera, self.opened, self.count = camera, time.perf_counter(), 0
        self.format, self.size, self.fps, self.sides = "YUYV", SIZES[0], 30, {}
        if camera:
            print("opened", camera["name"], flush=True)

    def isOpened(self):
        return self.camera is not None

    def release(self):
        self.camera = None

    def get(self, key):
        code = cv2.VideoWriter.fourcc(*self.format)
        values = {WIDTH: self.size[0], HEIGHT: self.size[1], FPS: self.fps, FOURCC: code}
        return float(values.get(key, self.stamp()))

    def stamp(self):
        return 1000 * time.perf_counter()

    def both_sides(self, key, value):
        """The size, once a width and a height have been set."""
        self.sides[key] = value
        return (self.sides.pop(WIDTH), self.sides.pop(HEIGHT)) if len(self.sides) == 2 else None

    def settle(self, size, fps, formats):
        self.size = nearest_size(size)
        modes = [(format, rate) for format in formats for rate in RATES[format][self.size]]
        self.format, self.fps = min(modes, key=lambda mode: abs(mode[1] - fps))
        return True

    def plugged_in(self):
        return self.camera in scene()["cameras"]

    def frame_within(self, seconds):
        awake = time.perf_counter() - self.opened >= self.camera.get("wakes", 0)
        time.sleep(1 / self.fps if (sends := awake and self.plugged_in()) else seconds)
        return sends

    def grab(self):
        return self.plugged_in() and not self.camera.get("busy") and self.frame_within(10)

    def retrieve(self):
        if self.count == 0:
            print(f"sends {self.size[0]}x{self.size[1]} at {self.fps} as {self.format}", flush=True)
        self.count += 1
        bottom, right = self.size[1] - 480, self.size[0] - 640
        return True, cv2.copyMakeBorder(PORTRAIT, 0, bottom, 0, right, cv2.BORDER_REPLICATE)


class V4l2(Capture):
    """A new size or format is given the rate that the driver granted to the last one."""

    asked = SIZES[0]

    def set(self, key, value):
        if key == FOURCC:
            self.format = int(value).to_bytes(4, "little").decode()
        elif key != FPS:
            self.asked = self.both_sides(key, value) or self.asked
        return self.settle(self.asked, round(value) if key == FPS else self.fps, [self.format])

    def retrieve(self):
        frame = super().retrieve()
        if self.camera.get("empty_buffers") and self.count % 3 == 0:
            cv2.imdecode(np.zeros(0, np.uint8), cv2.IMREAD_COLOR)
        return frame


class MediaFoundation(Capture):
    """Each single change moves to the nearest mode of any format. It takes no MJPG."""

    def set(self, key, value):
        now = {each: self.get(each) for each in (WIDTH, HEIGHT, FPS)} | {key: value}
        return key != FOURCC and self.settle((now[WIDTH], now[HEIGHT]), now[FPS], RATES)


class DirectShow(Capture):
    """It has no stamps, reports the rate that was asked for, and waits in `retrieve`."""

    asked = -1.0

    def stamp(self):
        return -1

    def get(self, key):
        return self.asked if key == FPS else super().get(key)

    def set(self, key, value):
        self.asked = value if key == FPS else self.asked
        size = key in (WIDTH, HEIGHT) and self.both_sides(key, value)
        return self.settle(size or self.size, self.asked if self.asked > 0 else 30, RATES)

    def grab(self):
        return self.plugged_in()

    def retrieve(self):
        unwritten = np.zeros((self.size[1], self.size[0], 3), np.uint8)
        return super().retrieve() if self.frame_within(1) else (False, unwritten)


class AvFoundation(Capture):
    """It has no stamps and no formats, and a grab times out after 1 s."""

    def stamp(self):
        return -1

    def get(self, key):
        return -1.0 if key == FOURCC else super().get(key)

    def set(self, key, value):
        size = key in (WIDTH, HEIGHT) and self.both_sides(key, value)
        fps = value if key == FPS else self.fps
        return key != FOURCC and self.settle(size or self.size, fps, RATES)

    def grab(self):
        return self.frame_within(1)


BACK_ENDS = {
    "linux": {cv2.CAP_V4L2: V4l2},
    "win32": {cv2.CAP_MSMF: MediaFoundation, cv2.CAP_DSHOW: DirectShow},
    "darwin": {cv2.CAP_AVFOUNDATION: AvFoundation},
}


def video_capture(index=None, back_end=None):
    if back_end == cv2.CAP_AVFOUNDATION and scene()["access"] != 3:
        print("OpenCV: not authorized to capture video", file=sys.stderr)
        return Capture(None)
    return BACK_ENDS[devices.SYSTEM].get(back_end, Capture)(cameras(back_end).get(index))


def listed(back_end):
    """With the fields of OpenCV's list, and those of cv2-enumerate-cameras's."""
    return [
        SimpleNamespace(cam_idx=index, cam_name=camera["name"], index=index, name=camera["name"])
        for index, camera in cameras(back_end).items()
    ]


def of_media_type(kind):
    """macOS lists them in any order, and OpenCV then sorts them by their unique IDs."""
    return [
        SimpleNamespace(uniqueID=f"0x{each.index}".__str__, localizedName=each.name.__str__)
        for each in listed(cv2.CAP_AVFOUNDATION)[::-1]
        if kind == "vide"
    ]


if __name__ == "__main__":
    devices.SYSTEM, cv2.VideoCapture = scene()["system"], video_capture
    cv2.videoio_registry = SimpleNamespace(enumerateDevices=listed)
    if scene().get("older_opencv"):
        del cv2.videoio_registry.enumerateDevices
        if devices.SYSTEM != "darwin":
            sys.modules["cv2_enumerate_cameras"] = SimpleNamespace(enumerate_cameras=listed)
    sys.modules["AVFoundation"] = SimpleNamespace(
        AVCaptureDevice=SimpleNamespace(
            authorizationStatusForMediaType_=lambda _: scene()["access"],
            devicesWithMediaType_=of_media_type,
        )
    )
    main(sys.argv[2:], "livetrack")
