"""`livetrack run` on the webcams of Linux, Windows and macOS, as tests/webcams.py mocks them."""

import json
import sys
import threading
import time
from contextlib import closing
from itertools import islice

import cv2
import pytest

import livetrack
from livetrack.capture import devices
from tests import webcams
from tests.support import first
from tools.data import ROOT

BUILT_IN, USB = {"name": "Integrated Camera"}, {"name": "USB Caméra C920"}
OBS = {"name": "OBS Virtual Camera", "virtual": True}
UNDECIDED, DENIED, AUTHORIZED = 0, 2, 3


class Machine:
    def __init__(self, folder, spawn, endpoint):
        self._path, self._spawn, self._endpoint = folder / "scene.json", spawn, endpoint
        self._scene = {"access": AUTHORIZED}

    def change(self, **changes):
        self._scene |= changes
        self._path.write_text(json.dumps(self._scene))

    def start(self, *words):
        mock = sys.executable, "-X", "utf8", "-m", "tests.webcams", self._path
        self.process = self._spawn(*mock, *words, cwd=ROOT, encoding="utf-8")
        return self.process

    def run(self, *words):
        self._results = livetrack.subscribe(self._endpoint, timeout=30, latest=False)
        self.start("run", *words, "--bind", self._endpoint)

    def until(self, wanted):
        return first(self._results, wanted)

    def face(self):
        return self.until(lambda result: result.faces)

    def cause(self, words):
        return self.until(lambda result: words in (result.cause or ""))

    def stop(self):
        """What the cameras did, and what `run` said."""
        self._results.close()
        self.process.kill()
        did, said = self.process.communicate()
        return did.splitlines(), said


@pytest.fixture
def machine(tmp_path, spawn, endpoint):
    return Machine(tmp_path, spawn, endpoint)


@pytest.mark.parametrize(
    ("system", "camera"), [("linux", USB), ("win32", USB), ("win32", OBS), ("darwin", USB)]
)
@pytest.mark.parametrize(
    ("options", "size", "fps"),
    [
        ("", (640, 480), 30),
        ("--size 1280x720", (1280, 720), 30),
        ("--fps 60", (640, 480), 60),
        ("--size 1024x768 --fps 15", (1024, 768), 15),
    ],
)
def test_each_back_end_gives_the_size_and_the_rate(machine, system, camera, options, size, fps):
    machine.change(system=system, cameras=[camera])
    machine.run(*options.split())
    assert machine.face().size == size
    (_, sends), said = machine.stop()
    assert sends.startswith(f"sends {size[0]}x{size[1]} at {fps} ")
    rate = "" if camera is OBS else f" at {fps} fps"
    assert said.startswith(f"camera 0 gives {size[0]}x{size[1]}{rate}")
    assert (" was asked for" in said, "None" in said) == (bool(options), False)
    if system == "linux":
        assert sends.endswith("MJPG" if options else "YUYV")


def test_mjpg_is_left_alone_where_it_comes_no_closer(machine):
    machine.change(system="linux", cameras=[USB])
    machine.run("--size", "1300x730", "--fps", "10")
    machine.face()
    did, said = machine.stop()
    assert did[-1] == "sends 1280x720 at 10 as YUYV"
    assert "gives 1280x720 at 10 fps; 1300x730 at 10 fps was asked for" in said


def test_the_first_camera_need_not_be_video0_and_a_bad_buffer_costs_one_frame(machine):
    cameras = [USB | {"node": 4}, BUILT_IN | {"node": 2, "empty_buffers": True}]
    machine.change(system="linux", cameras=cameras)
    machine.run()
    assert machine.until(lambda result: (result.frame or 0) > 10).source == "camera 2"
    assert machine.stop()[0] == ["opened Integrated Camera", "sends 640x480 at 30 as YUYV"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs links to /dev")
def test_a_link_to_a_device_is_followed_again_after_each_loss(machine, tmp_path):
    (link := tmp_path / "door").symlink_to("/dev/video2")
    machine.change(system="linux", cameras=[USB | {"node": 2}])
    machine.run(link)
    assert machine.face().source == "door"
    link.unlink()
    machine.change(cameras=[])
    machine.cause("cannot open camera door")
    link.symlink_to("/dev/video4")
    machine.change(cameras=[BUILT_IN | {"node": 2}, USB | {"node": 4}])
    machine.face()
    assert machine.stop()[0][::2] == ["opened USB Caméra C920"] * 2


def test_a_stable_name_is_a_camera_even_while_it_is_unplugged(machine):
    machine.change(system="linux", cameras=[BUILT_IN])
    machine.run("/dev/v4l/by-id/usb-absent-video-index0", "--size", "1280x720")
    machine.cause("cannot open camera usb-absent-video-index0")
    assert machine.stop()[0] == []


@pytest.mark.parametrize("older_opencv", [False, True])
@pytest.mark.parametrize(
    ("system", "cameras", "listing"),
    [
        ("linux", [USB | {"node": 10}, BUILT_IN | {"node": 2}], {2: BUILT_IN, 10: USB}),
        ("win32", [OBS, USB, USB, BUILT_IN], {0: USB, 1: USB, 2: BUILT_IN, 3: OBS}),
        ("darwin", [BUILT_IN, USB], {0: BUILT_IN, 1: USB}),
    ],
)
def test_run_opens_what_cameras_lists(machine, system, cameras, listing, older_opencv):
    machine.change(system=system, cameras=cameras, older_opencv=older_opencv)
    lines = machine.start("cameras").communicate()[0].splitlines()
    assert lines == [f"{index}  {camera['name']}" for index, camera in listing.items()]
    index, name = lines[-1].split("  ")
    machine.run(index if older_opencv else name[:7].lower())
    assert machine.face().source == (f"camera {index}" if older_opencv else name)
    assert machine.stop()[0][:-1] == [f"opened {name}"]


def test_a_name_that_fits_two_cameras_is_refused(machine, endpoint):
    machine.change(system="linux", cameras=[BUILT_IN, USB])
    run = machine.start("run", "cam", "--bind", endpoint)
    assert ("could be any" in run.communicate()[1], run.returncode) == (True, 1)


def test_a_lost_camera_is_found_at_its_new_index_and_no_other_is_switched_on(machine):
    machine.change(system="win32", cameras=[USB, BUILT_IN])
    machine.run("0")
    before = machine.face()
    machine.change(cameras=[BUILT_IN])
    machine.cause("cannot open camera 0")
    machine.change(cameras=[BUILT_IN, USB])
    after = machine.face()
    assert (after.run, after.t > before.t) == (before.run, True)
    did, said = machine.stop()
    assert (did[::2], said.count(" gives ")) == (["opened USB Caméra C920"] * 2, 1)


def test_a_camera_that_opens_and_sends_nothing_is_reported_once(machine):
    machine.change(system="win32", cameras=[USB | {"busy": True}])
    machine.run()
    machine.cause("sends no frames")
    for _ in range(3):
        assert machine.process.stdout.readline().startswith("opened")
    said = machine.stop()[1]
    assert (said.count("sends no frames"), said.count(" gives ")) == (1, 0)


def test_a_virtual_camera_that_starts_late_gives_only_real_frames_and_all_of_them(machine):
    machine.change(system="win32", cameras=[OBS | {"wakes": 0.5}])
    machine.run()
    assert machine.until(lambda result: result.t is not None).faces
    # Frames without stamps must not be taken for a backlog, and skipped.
    assert machine.until(lambda result: (result.t or 0) > 1).frame > 12


def test_macos_is_asked_once_and_a_slow_camera_is_opened_once(machine):
    machine.change(system="darwin", cameras=[BUILT_IN, USB | {"wakes": 1.5}], access=UNDECIDED)
    machine.run("1")
    machine.cause("macOS is asking")
    machine.change(access=DENIED)
    machine.cause("System Settings")
    time.sleep(0.5)
    machine.change(access=AUTHORIZED)
    machine.face()
    did, said = machine.stop()
    assert (did[:-1], said.count("OpenCV: ")) == (["opened USB Caméra C920"], 1)


def test_frames_reopens_a_lost_webcam_and_leaves_no_thread(monkeypatch):
    opened = []

    def capture(index, back_end):
        opened.append(index)
        camera = webcams.V4l2(USB)
        camera.grab = lambda: camera.count < 5 and camera.frame_within(0)
        return camera

    monkeypatch.setattr(webcams, "scene", lambda: {"cameras": [USB]})
    monkeypatch.setattr(devices, "SYSTEM", "linux")
    monkeypatch.setattr(devices, "plugged_in", lambda: {2: devices.Device("a", cv2.CAP_V4L2, 2)})
    monkeypatch.setattr(cv2, "VideoCapture", capture)
    threads = set(threading.enumerate())
    with closing(livetrack.frames("/dev/video2")) as frames:
        times = [t for _, t in islice(frames, 8)]
    assert (len(opened) > 1, set(opened), times) == (True, {2}, sorted(times))
    for thread in set(threading.enumerate()) - threads:
        thread.join(10)
        assert not thread.is_alive()
