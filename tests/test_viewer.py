"""The viewer and the WebSocket, in a real browser."""

import http.client
import json
import os
import re
import shutil
import sys

import cv2
import pytest
from playwright.sync_api import expect, sync_playwright
from websockets import InvalidStatus
from websockets.sync.client import connect

import livetrack
from tests.support import command, first, needs
from tools.data import ROOT
from tools.rig import free_port, wait_for_port

expect.set_options(timeout=40_000)
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(viewport={"width": 1000, "height": 640}), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: line.type == "error" and faults.append(line.text))
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def serve(spawn, endpoint, tmp_path):
    def start(option, *words):
        port = free_port()
        spawn("livetrack", "run", *words, "--bind", endpoint, option, port, cwd=tmp_path)
        wait_for_port(port)
        return port

    return start


def landmarks_middle(page):
    """The mean x of the stage's pixels in the landmarks' colour, as a share of its width."""
    return page.locator("#tiles canvas").first.evaluate(
        """canvas => {
            const { width, height } = canvas;
            const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
            let [sum, count] = [0, 0];
            for (let at = 0; at < data.length; at += 4)
                if (data[at] == 78 && data[at + 1] == 230)
                    [sum, count] = [sum + (at / 4) % width, count + 1];
            return sum / count / width;
        }"""
    )


@needs("chromium")
def test_the_page_shows_the_tracker_and_teaches_it(serve, page, endpoint, tmp_path):
    page.goto(f"http://127.0.0.1:{serve('--view-at', 'demo', '--name', MARKUP)}")
    expect(page.locator("#source")).to_have_text(MARKUP)
    expect(page.locator("#figures")).to_contain_text(re.compile(r"\d+ fps .* ms delay"))
    for part, count in (("#slow canvas", 4), ("#signals label", 6), ("#basis canvas", 7)):
        expect(page.locator(part)).to_have_count(count)
    expect(page.locator("#events")).to_contain_text("blink")
    page.click("#full")
    page.wait_for_function("() => document.fullscreenElement")
    page.click("#reset")
    expect(page.locator("#note")).to_contain_text("neutral face")

    # The demo smiles from 1.5 s to 3.5 s of each 10, and the countdown takes three.
    page.click("#teach")
    page.fill("#name", MARKUP)
    results = livetrack.subscribe(endpoint, timeout=30)
    first(results, lambda result: 7.7 < (result.t or 0) % 10 < 8.0)
    page.click("#start")
    expect(page.locator("#note")).to_contain_text(f"taught '{MARKUP}'")
    expect(page.locator("#events")).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0
    assert list(livetrack.Tracker(gestures=tmp_path / "gestures.npz").gestures) == [MARKUP]


@needs("chromium")
def test_landmarks_are_drawn_on_the_face_and_mirror_with_it(serve, page, portrait, tmp_path):
    cv2.imwrite(str(tmp_path / "0.png"), portrait[:, 160:])
    for number in range(1, 1200):
        os.link(tmp_path / "0.png", tmp_path / f"{number}.png")
    page.goto(f"http://localhost:{serve('--view-at', '.')}")
    expect(page.locator("#basis canvas").first).to_be_visible()
    box = page.locator("#tiles canvas").bounding_box()
    x = livetrack.detect(portrait[:, 160:])[0].landmarks[:, 0].mean()
    offset = (x - 240) * min(box["height"], box["width"]) / 480 / box["width"]
    assert landmarks_middle(page) == pytest.approx(0.5 + offset, abs=0.02)
    page.check("#mirror")
    figures = page.locator("#figures")
    expect(figures).not_to_have_text(figures.inner_text())
    assert landmarks_middle(page) == pytest.approx(0.5 - offset, abs=0.02)


@needs("chromium")
def test_several_sources_are_all_shown(serve, page):
    page.goto(f"http://127.0.0.1:{serve('--view-at', 'demo', 'demo')}")
    expect(page.locator("#tiles figure")).to_have_count(2)
    page.locator("#tiles figure", has_text="demo (2)").click()
    expect(page.locator("#source")).to_have_text("demo (2)")
    expect(page.locator("#basis canvas")).to_have_count(7)


def status_of(port, path="/", **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=10)
    connection.request("GET", path, headers=headers)
    return connection.getresponse().status


def test_another_site_can_neither_watch_nor_press(serve):
    port = serve("--view-at", "demo")
    assert [status_of(port), status_of(port, "/../x"), status_of(port, Host="site.test")] == [
        200,
        404,
        403,
    ]
    for origin in ("http://site.test", "null", f"http://127.0.0.1:{port + 1}", None):
        with pytest.raises(InvalidStatus, match="403"):
            connect(f"ws://127.0.0.1:{port}/frames", origin=origin, proxy=None)


def test_a_tab_that_stalls_is_sent_nothing_more_and_then_the_newest(serve, endpoint):
    port, results = serve("--view-at", "demo"), livetrack.subscribe(endpoint, timeout=30)
    with connect(
        f"ws://127.0.0.1:{port}/frames", origin=f"http://127.0.0.1:{port}", proxy=None
    ) as tab:
        tab.recv(30), tab.recv(30)
        first(results, lambda result: (result.frame or 0) > 60)
        with pytest.raises(TimeoutError):
            tab.recv(0)
        for junk in ("{", "[]", '{"do": "teach", "name": 5}', '{"do": "next"}'):
            tab.send(junk)
        frame = tab.recv(30)
    assert json.loads(frame[4 : 4 + int.from_bytes(frame[:4], "little")])["frame"] >= 60


def test_beyond_loopback_takes_a_flag_and_a_token(spawn, endpoint):
    port = free_port()
    words = ("run", "demo", "--bind", endpoint, "--view-at", f"0.0.0.0:{port}")
    assert "add --insecure" in command(*words).stderr
    token = spawn("livetrack", *words, "--insecure").stderr.readline().strip().partition("?")[2]
    assert [status_of(port, path) for path in ("/", "/?token=%C3%A9", f"/?{token}")] == [
        403,
        403,
        200,
    ]


@needs("chromium")
def test_the_example_page_reads_the_websocket_once_its_origin_is_allowed(serve, page, spawn):
    site = free_port()
    spawn(sys.executable, "-m", "http.server", "-b", "127.0.0.1", site, cwd=ROOT / "examples")
    port = serve("--websocket", "demo", "--allow-origin", f"http://127.0.0.1:{site}/")
    wait_for_port(site)
    page.goto(f"http://127.0.0.1:{site}/page.html?port={port}")
    expect(page.locator("#last")).to_have_text("blink")
    with pytest.raises(InvalidStatus, match="403"):
        connect(f"ws://127.0.0.1:{port}", origin="http://site.test", proxy=None)
    with connect(f"ws://127.0.0.1:{port}", proxy=None) as program:
        assert json.loads(program.recv(30))["source"] == "demo"
