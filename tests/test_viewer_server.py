"""Who may connect to the viewer, and what a tab is sent."""

import http.client
import json

import pytest
from websockets import InvalidStatus
from websockets.sync.client import connect

import livetrack
from tests.support import command, first
from tools.rig import free_port

pytest_plugins = ["tests.viewing"]


def status_of(port, path="/", **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=10)
    connection.request("GET", path, headers=headers)
    return connection.getresponse().status


def test_another_site_can_neither_watch_nor_press(serve):
    port, _ = serve("--view-at", "demo")
    assert [status_of(port), status_of(port, "/../x"), status_of(port, Host="site.test")] == [
        200,
        404,
        403,
    ]
    for origin in ("http://site.test", "null", f"http://127.0.0.1:{port + 1}", None):
        with pytest.raises(InvalidStatus, match="403"):
            connect(f"ws://127.0.0.1:{port}/frames", origin=origin, proxy=None)


def test_a_tab_that_stalls_is_sent_nothing_more_and_then_the_newest(serve, endpoint):
    (port, _), results = serve("--view-at", "demo"), livetrack.subscribe(endpoint, timeout=30)
    with connect(
        f"ws://127.0.0.1:{port}/frames", origin=f"http://127.0.0.1:{port}", proxy=None
    ) as tab:
        tab.recv(30), tab.recv(30)
        first(results, lambda result: (result.frame or 0) > 60)
        with pytest.raises(TimeoutError):
            tab.recv(0)
        for junk in ("{", "[]", '{"do": "teach", "name": 5}', '{"do": "look", "face": []}'):
            tab.send(junk)
        for button in ("reset", "teach", "calibrate", "skip", "cancel", "delete"):
            for odd in (None, 1e300, [[]], "x"):
                fields = dict.fromkeys(("seen", "face", "name", "replace", "tab"), odd)
                tab.send(json.dumps(fields | {"do": button, "source": "demo"}))
        now = next(results).frame
        first(results, lambda result: (result.frame or 0) > now + 10)
        tab.send('{"do": "next"}')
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
    assert [status_of(port, "/head"), status_of(port, f"/head?{token}")] == [403, 200]


def test_only_the_viewer_may_name_a_gesture_file_that_is_yet_to_be_made(video, endpoint, tmp_path):
    run = ("run", video, "--bind", endpoint, "--gestures")
    for words, cause in (
        ((*run, "new.npz"), "cannot read the gesture file"),
        (("track", video, "--out", "t.npz", "--gestures", "new.npz"), "cannot read the gesture"),
        ((*run, "no/new.npz", "--view-at", free_port()), "cannot write no"),
    ):
        done = command(*words, cwd=tmp_path)
        assert (done.returncode, cause in done.stderr) == (1, True)
