"""A real browser, and a tracker with a viewer whose camera the test directs.

The tests load it as a plugin, after importing it: PYTEST_DONT_REWRITE
"""

import base64
import json
import queue
import shutil
import struct
import threading
import time
from contextlib import closing

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from livetrack.capture.source import Source
from livetrack.outputs.network import HostPort
from livetrack.pipeline.live import track_live
from livetrack.pipeline.settings import Settings
from livetrack.view.viewer import Viewer
from tools.rig import free_port, wait_for_port

expect.set_options(timeout=40_000)
MARKUP = "<img src=x onerror=alert(1)>"
FPS = 15
# With no GPU the head is slow to draw, so only the tests that look at it have WebGL.
_NO_WEBGL = """
    const original = HTMLCanvasElement.prototype.getContext;
    HTMLCanvasElement.prototype.getContext = function (kind, options) {
        if (kind == "webgl2" && location.hash != "#head") return null;
        return original.call(this, kind, options);
    }"""


def level(page, name):
    """The figure of a signal or a blendshape."""
    return page.locator(".level", has=page.get_by_text(name, exact=True)).locator("data")


def decoded(data_url):
    png = np.frombuffer(base64.b64decode(data_url.partition(",")[2]), np.uint8)
    return cv2.imdecode(png, cv2.IMREAD_COLOR).astype(int)


def picture_of(page, selector):
    return decoded(page.locator(selector).first.evaluate("canvas => canvas.toDataURL()"))


def by_hand(page):
    """Opens the page again with no tracker behind it, and gives a way to send it a message."""
    tabs = []
    page.route_web_socket("**/frames", lambda tab: tabs.append(tab))
    page.reload()
    while not tabs:
        page.wait_for_timeout(20)

    def send(message):
        text = json.dumps(message).encode()
        tabs[0].send(struct.pack("<I", len(text)) + text)

    return send


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(viewport={"width": 1120, "height": 660}), []
    page.add_init_script(_NO_WEBGL)
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda line: line.type == "error" and faults.append(line.text))
    yield page
    page.close()
    assert [fault for fault in faults if not fault.startswith("WebSocket connection")] == []


@pytest.fixture
def serve(spawn, endpoint, tmp_path):
    """Starts `livetrack run`, and gives the port of that option, and the process."""

    def start(option, *words, port=None):
        port = port or free_port()
        run = spawn("livetrack", "run", *words, "--bind", endpoint, option, port, cwd=tmp_path)
        wait_for_port(port)
        return port, run

    return start


class Studio:
    """Its camera repeats `picture`, or raises it, and its clock moves only during `play`.

    So no test depends on how quick the machine or the browser is.
    """

    def __init__(self, picture, **options):
        self.picture, self.events, self.packet = picture, {}, None
        self._script, self._taken, self._t = queue.Queue(), threading.Semaphore(0), 0.0
        self._stopping = threading.Event()
        plain = {"model": None, "max_faces": 1, "gestures": None, "fov": 60, "rotate": 0}
        self._settings = Settings(**plain | options, mirror=False, viewed=True)
        self._viewer = Viewer(HostPort("127.0.0.1", free_port()), insecure=False)
        self.url, self._thread = self._viewer.name, threading.Thread(target=self._run)
        self._thread.start()

    def play(self, pictures):
        for picture in pictures:
            self._script.put(picture)
        with self._script.all_tasks_done:
            assert self._script.all_tasks_done.wait_for(
                lambda: not self._script.unfinished_tasks, 60
            )

    def wait(self, seconds):
        self.play([self.picture] * round(seconds * FPS))

    def until(self, wanted):
        """The next packet that `wanted` accepts."""
        self.packet, deadline = None, time.perf_counter() + 40
        while not ((packet := self.packet) and wanted(packet)):
            assert time.perf_counter() < deadline
            time.sleep(0.01)
        return packet

    def close(self):
        self._stopping.set()
        self._thread.join()

    def _read(self):
        while not self._stopping.is_set():
            try:
                self.picture, is_played = self._script.get(timeout=0.1), True
            except queue.Empty:
                is_played = False
            if isinstance(self.picture, Exception):
                raise self.picture
            self._t += 1 / FPS if is_played else 1e-3
            yield self.picture, self._t
            self._taken.acquire(timeout=5)
            if is_played:
                self._script.task_done()

    def _run(self):
        source, viewer = Source("studio", self._read, live=True), self._viewer
        packets = track_live(
            source, "studio", self._settings, viewer.commands, self._stopping.is_set
        )
        with closing(viewer), closing(packets):
            for packet in packets:
                viewer.send(packet)
                self.packet = packet
                self.events |= {event["id"]: event["name"] for event in packet.message["events"]}
                if packet.failure:
                    break
                if packet.image is not None:
                    self._taken.release()


@pytest.fixture
def studio(page, tmp_path, monkeypatch):
    """Starts one, and opens its viewer."""
    monkeypatch.chdir(tmp_path)
    studios = []

    def start(picture, fragment="", **options):
        studios.append(Studio(picture, **options))
        page.goto(studios[-1].url + fragment)
        expect(page.locator("#slow canvas").first).to_be_visible()
        return studios[-1]

    yield start
    for each in studios:
        each.close()
