"""What `track` leaves behind: a video that plays, and no harm when it is stopped or run twice."""

import json
import os
import shutil
import signal
import subprocess
import time

import av
import cv2
import numpy as np
import psutil
import pytest
from playwright.sync_api import sync_playwright

import livetrack
from livetrack.archive import replacing
from tests.mock_cameras import web_server
from tests.support import command, converted, first, needs
from tools.rig import free_port

pytestmark = needs("ffmpeg")
# The picture is slowed from its 20th frame, and a beep starts with its 30th, at 1.33 s.
UNEVEN = "-fps_mode vfr -vf setpts=PTS+max(N-20\\,0)/30/TB"
BEEP = "-f lavfi -i aevalsrc=gte(t\\,4/3)*sin(3000*t):d=3:s=44100"


def sound_starts(path):
    with av.open(path) as file:
        frames = file.decode(audio=0)
        return next(frame.time for frame in frames if np.abs(frame.to_ndarray()).max() > 0.3)


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.mp4", "aac"),
        ("a.ts", "aac"),
        ("a.mkv", "libopus"),
        ("gap.mkv", "pcm_s16le -af aselect=not(between(t\\,0.3\\,0.9))"),
    ],
)
def test_a_drawn_video_keeps_its_timing_and_its_sound(video, tmp_path, name, codec):
    clip = converted(video, tmp_path / name, f"{BEEP} {UNEVEN} -c:v libx264 -c:a {codec}")
    assert command("track", clip, "--out", tmp_path / "drawn.mp4").returncode == 0
    plain, drawn = ([t for _, t in livetrack.frames(p)] for p in (clip, tmp_path / "drawn.mp4"))
    np.testing.assert_allclose(drawn, plain, atol=1e-3)
    assert plain[30] == pytest.approx(4 / 3, abs=0.002)
    assert sound_starts(tmp_path / "drawn.mp4") == pytest.approx(4 / 3, abs=0.04)


def test_sound_that_starts_early_or_changes_format_stays_with_the_picture(video, tmp_path):
    late = "-vf setpts=PTS+1/TB -fps_mode passthrough -c:a pcm_s16le"
    early = converted(video, tmp_path / "early.mkv", f"{BEEP} {late}")
    quiet = converted(video, tmp_path / "1.ts", "-f lavfi -i anullsrc=d=1.5:r=48000 -c:a ac3")
    loud = converted(video, tmp_path / "2.ts", f"{BEEP} -c:a ac3 -ac 6 -output_ts_offset 1.5")
    quiet.write_bytes(quiet.read_bytes() + loud.read_bytes())
    for clip, beep in ((early, 1 / 3), (quiet, 1.5 + 4 / 3)):
        command("track", clip, "--out", tmp_path / "drawn.mp4", "--overwrite")
        assert sound_starts(tmp_path / "drawn.mp4") == pytest.approx(beep, abs=0.06)


def test_an_output_that_is_a_link_is_written_through(video, tmp_path):
    (tmp_path / "real.csv").write_text("old")
    (tmp_path / "link.csv").symlink_to("real.csv")
    command("track", video, "--out", tmp_path / "link.csv", "--overwrite")
    assert (tmp_path / "link.csv").is_symlink()
    assert (tmp_path / "real.csv").read_text().startswith("frame")


@needs("chromium")
def test_a_drawn_video_plays_in_a_browser(video, tmp_path):
    options = f"{BEEP} {UNEVEN},format=yuv444p,crop=637:479 -c:v ffv1"
    command("track", converted(video, tmp_path / "a.mkv", options), "--out", tmp_path / "drawn.mp4")
    (tmp_path / "index.html").write_text("<video src=drawn.mp4 muted autoplay></video>")
    with web_server(tmp_path) as server, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"http://{server.place}/")
        page.wait_for_function("document.querySelector('video').ended")
        width, seconds, heard = page.eval_on_selector(
            "video", "v => [v.videoWidth, v.duration, v.webkitAudioDecodedByteCount]"
        )
    assert (width, seconds, heard > 0) == (638, pytest.approx(3, abs=0.05), True)


def test_pictures_of_another_shape_are_not_stretched(portrait, tmp_path):
    for number, picture in enumerate([portrait, portrait[:, 120:520]]):
        cv2.imwrite(str(tmp_path / f"{number}.png"), picture)
    command("track", tmp_path, "--out", tmp_path / "drawn.mp4")
    wide, narrow = (frame for frame, _ in livetrack.frames(tmp_path / "drawn.mp4"))
    assert narrow[:, :110].mean() < 1
    assert np.abs(narrow[:, 130:510].astype(int) - wide[:, 130:510]).mean() < 4


@pytest.fixture(scope="module")
def long_video(video, tmp_path_factory):
    path = tmp_path_factory.mktemp("long") / "long.mp4"
    words = ["ffmpeg", "-v", "error", "-stream_loop", "2000", "-i", video, "-c", "copy", path]
    subprocess.run(words, check=True)
    return path


def under_way(output):
    partial, deadline = output.with_name(f".{output.name}.partial"), time.perf_counter() + 60
    while not (partial.exists() and partial.stat().st_size):
        assert time.perf_counter() < deadline
        time.sleep(0.02)


def test_a_second_track_to_one_output_is_refused(long_video, video, tmp_path, spawn):
    output = tmp_path / "out.jsonl"
    earlier = spawn("livetrack", "track", long_video, "--out", output)
    under_way(output)
    second = command("track", video, "--out", output, "--overwrite")
    assert (second.returncode, "another livetrack is writing it" in second.stderr) == (1, True)
    earlier.send_signal(signal.SIGINT)
    assert earlier.wait(20) == 130
    assert {json.loads(line)["source"] for line in output.read_text().splitlines()} == {"long.mp4"}
    assert os.listdir(tmp_path) == ["out.jsonl"]


def test_a_second_run_to_one_recording_is_refused(tmp_path, spawn, endpoint):
    recording, results = tmp_path / "run.jsonl", livetrack.subscribe(endpoint, timeout=30)
    spawn("livetrack", "run", "demo", "--bind", endpoint, "--record", recording)
    first(results, lambda result: result.faces)
    other = f"tcp://127.0.0.1:{free_port()}"
    second = command("run", "demo", "--bind", other, "--record", recording, "--overwrite")
    assert (second.returncode, "another livetrack is writing it" in second.stderr) == (1, True)


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_a_track_that_is_stopped_keeps_the_old_file(
    long_video, video, tmp_path, spawn, stop, status
):
    outputs = [tmp_path / f"out.{suffix}" for suffix in ("jsonl", "mp4", "csv", "npz")]
    for output in outputs:
        output.write_text("whole")
    words = ["--overwrite", *(f"--out={output}" for output in outputs)]
    track = spawn("livetrack", "track", long_video, *words)
    under_way(outputs[0])
    track.send_signal(stop)
    assert (track.wait(20), {output.read_text() for output in outputs}) == (status, {"whole"})
    assert command("track", video, *words).returncode == 0
    assert set(tmp_path.iterdir()) == set(outputs)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_many_files_stop_with_a_true_status_and_no_orphan(long_video, tmp_path, spawn, stop):
    for name in "abc":
        (tmp_path / f"{name}.mp4").symlink_to(long_video)
    words = ["a.mp4", "b.mp4", "c.mp4", "--out", "{name}.jsonl"]
    track = spawn("livetrack", "track", *words, cwd=tmp_path, start_new_session=True)
    under_way(tmp_path / "a.jsonl")
    workers = psutil.Process(track.pid).children()
    (os.kill if stop == signal.SIGKILL else os.killpg)(track.pid, stop)
    notes = track.communicate(timeout=20)[1]  # which waits for all who hold its pipes
    assert workers
    if stop != signal.SIGKILL:
        assert track.returncode == 128 + stop
        assert ("stopped early; wrote" in notes, "c." in notes) == (True, True)
        assert not list(tmp_path.glob(".*"))


def test_a_finished_file_is_kept_if_the_old_one_is_held_open(tmp_path, monkeypatch):
    def as_on_windows(*_):
        raise PermissionError(13, "Access is denied")

    (tmp_path / "a.csv").write_text("old")
    monkeypatch.setattr(type(tmp_path), "replace", as_on_windows)
    refused = pytest.raises(livetrack.OutputError, match=r"open in another program.*a \(2\).csv")
    with refused, replacing(tmp_path / "a.csv") as partial:
        partial.write_text("new")
    assert {p.name: p.read_text() for p in tmp_path.iterdir()} == {
        "a.csv": "old",
        "a (2).csv": "new",
    }
