import shutil
import threading
import time
from itertools import islice

import cv2
import numpy as np
import pytest

import livetrack
from livetrack.capture import webcam
from livetrack.capture.address import Address
from livetrack.capture.reader import find_source
from livetrack.capture.ring import Frame, Ring
from livetrack.capture.source import Source
from livetrack.capture.thread import Capture
from livetrack.capture.webcam import Mode, negotiate


def test_the_ring_gives_the_newest_frame_and_counts_the_rest():
    ring = Ring()
    for number in range(5):
        ring.put(Frame(None, number, 0, 0))
    assert (ring.newest(0).number, ring.dropped) == (4, 4)
    assert ring.newest(0) is None
    ring.put(Frame(None, 5, 0, 0))
    ring.close()
    assert (ring.newest(0).number, ring.dropped) == (5, 4)
    with pytest.raises(EOFError):
        ring.newest(0)


def test_every_frame_is_either_read_or_counted_as_dropped():
    source = Source("counter", lambda: ((None, number / 500) for number in range(200)))
    with Capture(source) as capture:
        numbers = []
        for frame in filter(None, capture.newest_frames(1)):
            numbers.append(frame.number)
            time.sleep(0.02)
    assert numbers == sorted(set(numbers))
    assert numbers[-1] == 199
    assert 0 < capture.dropped == 200 - len(numbers)


def test_a_webcam_is_opened_by_index_and_reopened_when_lost(monkeypatch, video):
    # A real capture of a file stands in for the device: its end is the camera being unplugged.
    opened, real = [], cv2.VideoCapture
    monkeypatch.setattr(
        cv2, "VideoCapture", lambda index, _: opened.append(index) or real(str(video))
    )
    frames = livetrack.frames(2)
    times = [t for _, t in islice(frames, 50)]
    frames.close()
    assert len(opened) > 1
    assert set(opened) == {2}
    assert times == sorted(times)
    for thread in threading.enumerate():
        if thread.name == "livetrack capture":
            thread.join(10)
            assert not thread.is_alive()


@pytest.mark.parametrize("name", ["rec-12:30.mp4", "café 100%.MP4", "me@home.mp4", "demo"])
def test_a_file_gives_every_frame_at_its_own_time(video, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    shutil.copy(video, name)
    times = [t for _, t in livetrack.frames("./demo" if name == "demo" else name)]
    np.testing.assert_allclose(times, np.arange(45) / 30, atol=1e-3)


class UsbCamera:
    """What V4L2 does for a camera whose 720p reaches 30 fps only as MJPG."""

    RATES = (("YUYV", 640, 30), ("YUYV", 1280, 10), ("MJPG", 640, 30), ("MJPG", 1280, 30))

    def __init__(self):
        self.values = {cv2.CAP_PROP_FRAME_WIDTH: 640, cv2.CAP_PROP_FRAME_HEIGHT: 480}
        self.values[cv2.CAP_PROP_FOURCC] = cv2.VideoWriter.fourcc(*"YUYV")

    @property
    def format(self):
        return self.values[cv2.CAP_PROP_FOURCC].to_bytes(4, "little").decode()

    def set(self, key, value):
        self.values[key] = value
        return True

    def get(self, key):
        mode = (self.format, self.values[cv2.CAP_PROP_FRAME_WIDTH])
        rate = next(rate for *each, rate in self.RATES if tuple(each) == mode)
        return rate if key == cv2.CAP_PROP_FPS else self.values[key]


@pytest.mark.parametrize(
    ("wanted", "format"),
    [(Mode(), "YUYV"), (Mode((1280, 720)), "MJPG"), (Mode((640, 480), 60), "YUYV")],
)
def test_mjpg_is_asked_for_only_where_it_gives_the_rate(wanted, format):
    camera = UsbCamera()
    assert (negotiate(camera, wanted).fps, camera.format) == (30, format)


def test_a_camera_is_found_by_a_part_of_its_name(monkeypatch):
    monkeypatch.setattr(webcam, "cameras", lambda: {0: "Integrated Camera", 2: "USB Camera C920"})
    assert (find_source("c920").name, webcam.index_of("c920")) == ("USB Camera C920", 2)
    with pytest.raises(livetrack.SourceError, match="could be any"):
        find_source("camera")


def test_a_folder_is_read_in_natural_order(tmp_path):
    for number, name in enumerate(["é1.png", "é2.PNG", "é10.bmp"]):
        cv2.imencode(name[-4:], np.full((8, 8), number, np.uint8))[1].tofile(tmp_path / name)
    (tmp_path / "._é1.png").write_text("a resource fork")
    (tmp_path / "notes.txt").write_text("notes")
    assert [frame[0, 0].tolist() for frame, _ in livetrack.frames(tmp_path)] == [
        [n] * 3 for n in range(3)
    ]


@pytest.mark.parametrize(
    ("text", "name", "url"),
    [
        ("rtsp://cam/1", "rtsp://cam/1", "rtsp://cam/1"),
        ("rtsp://me:hunter2@cam:554/1", "rtsp://cam:554/1", "rtsp://me:hunter2@cam:554/1"),
        ("RTSP://me:hun@t#r%2@cam/1", "rtsp://cam/1", "rtsp://me:hun%40t%23r%252@cam/1"),
        ("rtsp://me:hun%40ter@[::1]/1", "rtsp://[::1]/1", "rtsp://me:hun%40ter@[::1]/1"),
        ("rtsp://me:12/hun@cam/1", "rtsp://cam/1", "rtsp://me:12%2Fhun@cam/1"),
        ("http://cam/v.cgi?pwd=hunter", "http://cam/v.cgi", "http://cam/v.cgi?pwd=hunter"),
        (
            "rtsp://cam/user=me_password=hun_1",
            "rtsp://cam/user=me_password=***",
            "rtsp://cam/user=me_password=hun_1",
        ),
    ],
)
def test_an_address_is_named_without_its_password(text, name, url):
    assert (Address(text).name, Address(text).url) == (name, url)


def test_no_part_of_a_random_password_reaches_the_name():
    rng = np.random.default_rng(0)
    for _ in range(2000):
        password = "".join(rng.choice(list("@#%/?:=&+ 7Zé"), rng.integers(1, 9)))
        text = f"rtsp://me:{password}@cam/live?channel=1"
        if "=" in password.partition("/")[2]:
            with pytest.raises(livetrack.SourceError, match="cannot tell"):
                Address(text)
        else:
            assert Address(text).name == "rtsp://cam/live"
