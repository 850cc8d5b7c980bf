"""Real streams on loopback, and their faults: MediaMTX and ffmpeg."""

import base64
import http.server
import os
import re
import signal
import threading
import time
from contextlib import closing
from itertools import islice

import numpy as np
import psutil
import pytest

import livetrack
from tests.support import command, first, needs, needs_data
from tools import rig

pytestmark = [needs_data, needs("mediamtx"), needs("ffmpeg")]


@pytest.fixture
def camera(tmp_path):
    with rig.Camera(tmp_path) as camera:
        yield camera


@pytest.fixture
def results(endpoint):
    return livetrack.subscribe(endpoint, latest=False, timeout=30)


def with_face(result):
    return result.faces


def reconnecting(cause=""):
    return lambda result: result.status == "reconnecting" and cause in (result.cause or "")


def test_a_camera_that_is_absent_dies_and_comes_back_changed(
    camera, spawn, endpoint, results, tmp_path
):
    run = spawn(
        "livetrack", "run", camera.address(), "--bind", endpoint, "--record", tmp_path / "r"
    )
    first(results, reconnecting("Connection refused"))
    camera.serve()
    first(results, reconnecting("wrong path"))
    camera.switch_on()
    opened = first(results, lambda r: r.faces and np.linalg.norm(r.faces[0].slow["mouth"]) > 5)
    assert (opened.source, opened.faces[0].landmarks.shape) == (camera.name, (68, 2))

    for fail, encoding, size in (
        (camera.stop_feed, f"{rig.H265} -s 320x320", (320, 320)),
        (camera.switch_off, rig.LOSSY, (480, 480)),
    ):
        fail()
        assert first(results, reconnecting()).faces == ()
        camera.switch_on(encoding)
        back = first(results, with_face)
        assert (back.size, back.run) == (size, opened.run)
        assert (back.t > opened.t, back.frame > opened.frame) == (True, True)

    run.terminate()
    assert "hunter2" not in "".join(run.communicate(timeout=10)) + (tmp_path / "r").read_text()
    assert run.returncode == 0


def test_a_frozen_camera_gives_no_stale_face_and_ctrl_c_still_works(
    camera, spawn, endpoint, results
):
    camera.switch_on()
    run = spawn("livetrack", "run", camera.address(), "--bind", endpoint)
    first(results, with_face)
    camera.freeze()
    first(results, reconnecting())
    assert not first(results, lambda r: r.faces or "does not answer" in (r.cause or "")).faces
    camera.freeze(False)
    first(results, with_face)
    camera.freeze()
    first(results, reconnecting())
    run.send_signal(signal.SIGINT)
    first(results, lambda result: result.status == "ended")
    assert run.wait(10) == 0


def test_frames_that_queue_up_while_suspended_are_skipped(camera, spawn, endpoint, results):
    camera.switch_on()
    run = spawn("livetrack", "run", camera.address(), "--bind", endpoint)
    before = first(results, lambda result: (result.frame or 0) > 20)
    run.send_signal(signal.SIGSTOP)
    time.sleep(4)
    run.send_signal(signal.SIGCONT)
    after = first(results, lambda result: (result.t or 0) > before.t + 5)
    assert after.frame - before.frame < 30 * (after.t - before.t) - 90


def test_a_camera_with_seconds_between_frames_is_given_more_patience(camera):
    camera.switch_on(f"{rig.H264} -g 1 -r 0.7")
    with closing(livetrack.frames(camera.address(), wait=True)) as frames:
        gaps = np.diff([t for _, t in islice(frames, 6)])
    assert gaps[-1] < 3


def test_faults_leak_no_thread_or_descriptor(camera, spawn, endpoint, results):
    run = psutil.Process(spawn("livetrack", "run", camera.address(), "--bind", endpoint).pid)
    held = []
    for _ in range(4):
        camera.switch_on()
        first(results, with_face)
        held.append((run.num_threads(), run.num_fds()))
        camera.switch_off()
        first(results, reconnecting())
    assert len(set(held)) == 1


@pytest.mark.parametrize("method", ["basic", "digest"])
def test_a_wrong_password_path_and_port_each_say_which(tmp_path, endpoint, method):
    with rig.Camera(tmp_path, method) as camera:
        camera.switch_on()
        for address, flags, cause in (
            (camera.address("hunter3"), (), "wrong user name or password"),
            (camera.name, (), "needs a user and a password"),
            (camera.address() + "2", ["--no-wait"], "wrong path"),
            (
                f"rtsp://me:hunter3@127.0.0.1:{rig.free_port()}/",
                ["--no-wait"],
                "Connection refused",
            ),
        ):
            done = command("run", address, "--bind", endpoint, *flags)
            assert (done.returncode, "hunter" in done.stderr) == (1, False)
            assert re.fullmatch(f"(connecting .*\n)*Error: .*{cause}.*\n", done.stderr)


def test_the_password_can_come_from_the_environment(camera, spawn, endpoint, results):
    camera.switch_on()
    login = {"LIVETRACK_USER": "me", "LIVETRACK_PASSWORD": rig.PASSWORD}
    login["LIVETRACK_CAMERAS"] = camera.name.removesuffix("/cam")
    spawn("livetrack", "run", camera.name, "--bind", endpoint, env=os.environ | login)
    assert first(results, with_face).source == camera.name


def test_the_library_does_not_print_the_password_either(camera, capfd):
    camera.switch_on()
    with pytest.raises(livetrack.SourceError) as refusal:
        next(livetrack.frames(camera.address("hunter3")))
    assert "hunter3" not in str(refusal.value) + "".join(capfd.readouterr())


def test_mjpeg_over_http_comes_back_at_another_size(spawn, endpoint, results):
    url = f"http://127.0.0.1:{rig.free_port()}/video"
    spawn("livetrack", "run", url, "--bind", endpoint)
    for side in (480, 320):
        first(results, reconnecting())
        # ffmpeg serves one connection and exits, and that may be the one that asks for the cause.
        words = [*rig.playing(), "-s", f"{side}x{side}", "-f", "mpjpeg", "-listen", "1", url]
        feed = spawn(*words)
        while not (result := next(results)).faces:
            feed = feed if feed.poll() is None else spawn(*words)
        assert result.size == (side, side)
        feed.kill()


def test_an_http_camera_says_what_is_wrong_and_takes_a_percent_sign():
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            right = (
                self.headers["Authorization"] == "Basic " + base64.b64encode(b"me:5%z@#").decode()
            )
            self.send_response(404 if right else 401)
            self.send_header("WWW-Authenticate", 'Basic realm="camera"')
            self.end_headers()

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for password, cause in (("5%z@#", "wrong path"), ("6%z@#", "wrong user name or password")):
            with pytest.raises(livetrack.SourceError, match=cause):
                next(livetrack.frames(f"http://me:{password}@127.0.0.1:{server.server_port}/v"))
        server.shutdown()
