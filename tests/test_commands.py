import json
import os
import re
import select
import shutil
import signal
import socket

import cv2
import numpy as np
import pytest

import livetrack
from tests.support import command, first, follow
from tools.rig import free_port


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_the_demo_reaches_another_process_and_ends_cleanly(spawn, endpoint, stop):
    results = livetrack.subscribe(endpoint, timeout=30)
    run = spawn("livetrack", "run", "demo", "--bind", endpoint)
    result = first(results, lambda r: r.faces and r.faces[0].slow["mouth"].any() and r.t > 1.5)
    assert (result.source, result.status, result.size) == ("demo", "live", (640, 480))
    run.send_signal(stop)
    last = first(results, lambda r: r.status == "ended")
    assert (last.faces, last.frame, last.t, last.size, last.run) == (
        (),
        None,
        None,
        None,
        result.run,
    )
    assert run.wait(10) == 0
    assert re.search(
        rf"live \| 1 face \| [\d.]+ fps \| [\d.]+ ms \| \d+ dropped \| {endpoint}",
        run.stderr.read(),
    )


def test_on_a_terminal_the_status_line_is_rewritten_in_place(spawn, endpoint):
    screen, terminal = os.openpty()
    spawn("livetrack", "run", "demo", "--bind", endpoint, stderr=terminal)
    os.close(terminal)
    shown = b""
    while shown.count(b"\rlive | 1 face") < 2:
        assert select.select([screen], [], [], 30)[0]
        shown += os.read(screen, 1000)
    os.close(screen)
    assert b"\n" not in shown


def test_a_file_plays_at_its_own_pace_and_listen_prints_it(spawn, endpoint, video):
    summary, whole = (spawn("livetrack", "listen", endpoint, *flags) for flags in ((), ("--json",)))
    assert all("waiting" in listener.stderr.readline() for listener in (summary, whole))
    spawn("livetrack", "run", video, "--bind", endpoint)
    messages = [json.loads(line) for line in whole.communicate(timeout=30)[0].splitlines()]
    live = [message for message in messages if message["frame"] is not None]
    assert (live[-1]["frame"], messages[-1]["status"]) == (44, "ended")
    assert live[-1]["captured"] - live[0]["captured"] > 0.9 * (live[-1]["t"] - live[0]["t"])
    assert set(np.diff([message["seq"] for message in messages])) == {1}
    assert "frame 44 t=1.47  face 1 at" in summary.communicate(timeout=30)[0]


def test_track_writes_what_the_tracker_gives_for_every_frame(video, tmp_path):
    done = command("track", video, "--out", tmp_path / "out.jsonl")
    assert (done.returncode, "/45" in done.stderr) == (0, True)
    lines = lines_of(tmp_path / "out.jsonl")
    assert [line["frame"] for line in lines] == list(range(45))
    expected = [
        faces[0].landmarks for faces in follow(frame for frame, _ in livetrack.frames(video))
    ]
    np.testing.assert_allclose(
        [line["faces"][0]["landmarks"] for line in lines], expected, atol=0.05
    )


def test_track_draws_the_landmarks_on_a_video(video, tmp_path):
    assert command("track", video, "--out", tmp_path / "out.mp4").returncode == 0
    plain, drawn = (
        [frame for frame, _ in livetrack.frames(path)] for path in (video, tmp_path / "out.mp4")
    )
    assert len(drawn) == 45
    x, y = livetrack.detect(plain[-1])[0].landmarks.round().astype(int).T
    assert np.mean(drawn[-1][y, x, 1].astype(int) - plain[-1][y, x, 1]) > 50


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_rotate_and_mirror_undo_a_camera_on_its_side(portrait, tmp_path, degrees):
    cv2.imwrite(str(tmp_path / "1.png"), np.rot90(portrait[:, ::-1], degrees // 90))
    command("track", tmp_path, "--out", tmp_path / "out.jsonl", "--rotate", degrees, "--mirror")
    (line,) = lines_of(tmp_path / "out.jsonl")
    np.testing.assert_allclose(
        line["faces"][0]["landmarks"], follow([portrait])[0][0].landmarks, atol=1e-3
    )


def test_detect_goes_on_past_a_bad_picture(portrait, tmp_path):
    cv2.imwrite(str(tmp_path / "face.png"), portrait)
    (tmp_path / "bad.png").write_text("not a picture")
    done = command("detect", "bad.png", "face.png", "--draw", "drawn", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (1, "Error: bad.png is not a picture, or is damaged\n")
    (face,) = json.loads(done.stdout)["faces"]
    np.testing.assert_allclose(
        face["landmarks"], livetrack.detect(portrait)[0].landmarks, atol=1e-3
    )
    assert (cv2.imread(str(tmp_path / "drawn" / "face.landmarks.png")) != portrait).any()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("run 63 --no-wait --bind {free}", "cannot open camera 63.*livetrack run demo"),
        ("run gone.mp4 --bind {free}", "gone.mp4: no such file"),
        ("run notes.txt --bind {free}", "notes.txt is not a video"),
        ("run demo --model notes.txt --bind {free}", "notes.txt is damaged"),
        ("run demo --model gone.npz --bind {free}", "gone.npz: No such file"),
        ("run demo --bind {taken}", "{taken}: Address already in use"),
        ("run demo --bind 5556", "an endpoint looks like"),
        (
            "run rtsp://me:hunter2@127.0.0.1:{port}/cam --no-wait --bind {free}",
            "Connection refused",
        ),
        ("run rtsp:/me:hunter2@127.0.0.1/cam --bind {free}", "no such file"),
        ("run demo --size 1280x720 --bind {free}", "demo is not a webcam"),
        ("run clip.mp4 --record clip.mp4 --overwrite --bind {free}", "is an input"),
        ("run notes.txt --record empty.mp4 --overwrite --bind {free}", "not a video"),
        ("replay notes.txt --bind {free}", "notes.txt, line 1: not a livetrack recording"),
        ("replay empty.mp4 --bind {free}", "empty.mp4 is empty"),
        ("listen rtsp://me:hunter2@127.0.0.1/cam", "is not an endpoint"),
        ("track empty.mp4 --out new.jsonl", "empty.mp4 is empty"),
        ("track folder --out new.jsonl", "holds no pictures"),
        ("track demo --out new.jsonl", "never ends"),
        ("track clip.mp4 --out new.xyz", "must end in one of .jsonl"),
        ("track clip.mp4 --out gone/new.mp4", "gone/new.mp4: No such file"),
        ("track clip.mp4 --out empty.mp4", "add --overwrite"),
        ("track clip.mp4 --out ./clip.mp4 --overwrite", "is an input"),
    ],
)
def test_a_fault_gets_one_line_and_changes_no_file(tmp_path, video, endpoint, words, cause):
    shutil.copy(video, tmp_path / "clip.mp4")
    (tmp_path / "notes.txt").write_text("not a video\n" * 200)
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "folder").mkdir()
    before = {path: path.stat().st_mtime_ns for path in tmp_path.iterdir()}
    with socket.create_server(("127.0.0.1", 0)) as server:
        names = {
            "free": endpoint,
            "taken": f"tcp://127.0.0.1:{server.getsockname()[1]}",
            "port": free_port(),
        }
        done = command(*words.format(**names).split(), cwd=tmp_path)
    assert done.returncode == 1
    assert re.fullmatch(f"Error: .*{cause.format(**names)}.*\n", done.stderr)
    assert "hunter2" not in done.stderr
    assert {path: path.stat().st_mtime_ns for path in tmp_path.iterdir()} == before


def test_a_usage_error_does_not_quote_a_password():
    done = command("cameras", "rtsp://me:hunter2@#@127.0.0.1/cam")
    assert (done.returncode, "127.0.0.1/cam" in done.stderr, "hunter2" in done.stderr) == (
        2,
        True,
        False,
    )


def test_an_absent_webcam_is_waited_for(spawn, endpoint):
    run = spawn("livetrack", "run", "63", "--bind", endpoint)
    waiting = first(livetrack.subscribe(endpoint, timeout=30), lambda r: r.status == "reconnecting")
    run.send_signal(signal.SIGINT)
    assert "cannot open camera 63" in waiting.cause
    assert (run.communicate(timeout=10)[1].count("cannot open"), run.returncode) == (1, 0)
