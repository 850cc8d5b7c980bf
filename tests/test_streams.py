"""Real streams on loopback: MediaMTX and ffmpeg."""

import os
import re
import time

import numpy as np
import pytest

import livetrack
from tests.support import command, first, free_port, needs, needs_data, wait_for_port
from tools import data

pytestmark = [needs_data, needs("mediamtx"), needs("ffmpeg")]

PASSWORD = "hunter2@#"
FEED = [
    "ffmpeg",
    "-v",
    "error",
    "-re",
    "-stream_loop",
    "-1",
    "-i",
    data.CLIPS / "mouth-open.mp4",
    "-an",
]


class Camera:
    """An RTSP camera that asks its readers for a password."""

    def __init__(self, spawn, folder):
        self._spawn, self._port = spawn, free_port()
        self.name = f"rtsp://127.0.0.1:{self._port}/cam"
        settings = folder / "mediamtx.yml"
        settings.write_text(
            (data.SHARED / "mediamtx.yml").read_text()
            + "authInternalUsers:\n"
            + "- {user: any, permissions: [{action: publish}]}\n"
            + f"- {{user: me, pass: '{PASSWORD}', permissions: [{{action: read}}]}}\n"
        )
        spawn("mediamtx", settings, env=os.environ | {"MTX_RTSPADDRESS": f"127.0.0.1:{self._port}"})
        wait_for_port(self._port)
        self.switch_on()

    def address(self, password=PASSWORD):
        return self.name.replace("//", f"//me:{password}@")

    def switch_on(self):
        encoding = ["-c:v", "libx264", "-preset", "ultrafast", "-tune", "zerolatency", "-g", "30"]
        output = ["-progress", "-", "-f", "rtsp", "-rtsp_transport", "tcp", self.name]
        self.feed = self._spawn(*FEED, *encoding, *output)
        assert self.feed.stdout.readline().startswith("frame=")


@pytest.fixture
def camera(spawn, tmp_path):
    return Camera(spawn, tmp_path)


def test_a_real_face_goes_from_rtsp_to_another_process_and_survives_an_outage(
    camera, spawn, endpoint
):
    results = livetrack.subscribe(endpoint, latest=False, timeout=30)
    run = spawn("livetrack", "run", camera.address(), "--bind", endpoint)
    opened = first(results, lambda r: r.faces and np.linalg.norm(r.faces[0].slow["mouth"]) > 5)
    assert (opened.source, opened.faces[0].landmarks.shape) == (camera.name, (68, 2))

    camera.feed.kill()
    assert first(results, lambda r: r.status == "reconnecting").faces == ()
    camera.switch_on()
    back = first(results, lambda r: r.faces)
    assert (back.t > opened.t, back.frame > opened.frame, back.run) == (True, True, opened.run)

    run.terminate()
    assert "hunter2" not in "".join(run.communicate(timeout=10))
    assert run.returncode == 0


def test_a_wrong_password_is_one_line_that_does_not_show_it(camera, endpoint):
    done = command("run", camera.address("hunter3"), "--bind", endpoint)
    assert done.returncode == 1
    assert re.fullmatch("(connecting .*\n)?Error: .*password\n", done.stderr)
    assert "hunter3" not in done.stderr


def test_the_library_does_not_print_the_password_either(camera, capfd):
    with pytest.raises(livetrack.SourceError) as refusal:
        next(livetrack.frames(camera.address("hunter3")))
    assert "hunter3" not in str(refusal.value) + "".join(capfd.readouterr())


def test_mjpeg_over_http(spawn):
    url = f"http://127.0.0.1:{free_port()}/video"
    spawn(*FEED, "-f", "mpjpeg", "-listen", "1", url)
    for _ in range(100):  # ffmpeg serves one connection only, so it cannot be probed first
        try:
            frame, _ = next(livetrack.frames(url))
            break
        except livetrack.SourceError:
            time.sleep(0.1)
    assert len(livetrack.detect(frame)) == 1
