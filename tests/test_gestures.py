import json
import re
import shutil

import cv2
import numpy as np
import pytest

import livetrack
from livetrack.capture.demo import Puppet
from livetrack.cli import main
from livetrack.gestures.file import read_examples
from livetrack.gestures.lesson import Lesson
from livetrack.gestures.names import BUILT_IN
from tests.support import clip, command, first, needs_data, write_video
from tools import data
from tools.benchmark.common import retimed


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    path = tmp_path_factory.mktemp("gestures") / "mine.npz"
    for name, start, end in (("smile", 1.2, 3.8), ("«ah»", 4.3, 6.4)):
        done = command("teach", name, "demo", "--start", start, "--end", end, "--gestures", path)
        assert (done.returncode, "moves the mouth" in done.stderr) == (0, True)
    return path


def gestures_in(frames, file, fps=30):
    tracker = livetrack.Tracker(gestures=file)
    events = [e for n, frame in enumerate(frames) for e in tracker.update(frame, n / fps).events]
    return [(event.name, event.t) for event in events if event.name in tracker.gestures]


@pytest.mark.parametrize("speed", [0.5, 1, 2])
def test_each_gesture_is_found_once_at_any_speed(taught, demo_frames, speed):
    names, times = zip(
        *gestures_in(retimed(demo_frames, np.arange(0, 270, speed)), taught), strict=True
    )
    assert names == ("smile", "«ah»")
    np.testing.assert_allclose(np.array(times) * speed, (3.3, 5.9), atol=0.4)


def test_a_gesture_is_found_in_a_run_that_learned_other_things_first(taught):
    puppet, pulse = Puppet(), np.interp(np.arange(80), (15, 28, 55, 68), (0, 1, 1, 0))
    frames = [
        puppet.pose(**{action: level}) for action in ("brows", "jaw", "smile") for level in pulse
    ]
    smaller = (cv2.resize(frame, None, fx=0.7, fy=0.7) // 2 for frame in frames)
    assert [name for name, _ in gestures_in(smaller, taught)] == ["«ah»", "smile"]


def test_run_publishes_the_gesture_once(taught, spawn, endpoint):
    results, names = livetrack.subscribe(endpoint, timeout=30), []
    spawn("livetrack", "run", "demo", "--gestures", taught, "--bind", endpoint)
    first(results, lambda r: names.extend(event.name for event in r.events) or (r.t or 0) > 4.4)
    assert names.count("smile") == names.count("mouth_onset") == 1


def test_teaching_at_a_camera_counts_down_and_records(monkeypatch, tmp_path, capsys):
    puppet = Puppet()
    levels = np.interp(np.arange(200), (105, 115, 140, 150), (0, 1, 1, 0))
    timed = [(puppet.pose(jaw=level), number / 30) for number, level in enumerate(levels)]
    monkeypatch.setattr(livetrack, "frames", lambda *_: (frame for frame in timed))
    main(["teach", "surprise", "--gestures", str(tmp_path / "g.npz")], standalone_mode=False)
    assert "3...\n2...\n1...\nNow!\n" in capsys.readouterr().err
    assert [name for name, _ in gestures_in((frame for frame, _ in timed), tmp_path / "g.npz")] == [
        "surprise"
    ]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("smile demo --start 1 --end 3", "already has 'smile'"),
        ("rest demo --start 8.8 --end 9.2", "hardly moves"),
        ("brief demo --start 2 --end 2.05", "needs a face in 4 frames"),
        ("long demo", "10 s at most"),
        ("mouth_apex demo --end 3", "built-in event"),
        ("blink demo --end 3 --overwrite", "built-in event"),
        ("nobody blank.mp4", "no face"),
        ("backwards demo --start 3 --end 1", "--end must come after --start"),
    ],
)
def test_a_failed_lesson_says_why_and_loses_nothing(taught, tmp_path, words, cause):
    shutil.copy(taught, tmp_path / "gestures.npz")
    write_video(tmp_path / "blank.mp4", [np.zeros((64, 64, 3), np.uint8)] * 9)
    done = command("teach", *words.split(), cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n"), cause in done.stderr) == (1, 1, True)
    assert (tmp_path / "gestures.npz").read_bytes() == taught.read_bytes()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"version": 2}, "format version 2"),
        ({"names": ["a", "b", "c"]}, "damaged"),
        ({"t0": np.zeros(79)}, "damaged"),
        ({"shapes0": np.array(1.0)}, "damaged"),
    ],
)
def test_a_wrong_file_is_refused(taught, tmp_path, changes, cause):
    np.savez(tmp_path / "g.npz", **dict(np.load(taught)) | changes)
    with pytest.raises(livetrack.GestureError, match=cause):
        livetrack.Tracker(gestures=tmp_path / "g.npz")


def test_a_version_1_file_still_opens_and_works(demo_frames):
    # Written by `livetrack teach smile demo --start 1.2 --end 3.8`. Never regenerate it.
    path = data.ROOT / "tests" / "stored" / "gestures-v1.npz"
    assert list(read_examples(path)) == ["smile"]
    assert [name for name, _ in gestures_in(demo_frames, path)] == ["smile"]


@needs_data
@pytest.mark.parametrize("cause", ["blinking", "talking"])
def test_what_a_face_does_anyway_is_refused(tmp_path, cause):
    syllable = (Puppet().pose(jaw=jaw) for jaw in np.interp(range(30), (8, 15, 22), (0, 0.65, 0)))
    frames = clip("lips.mp4", 24) if cause == "blinking" else syllable
    video = write_video(tmp_path / "v.mp4", frames)
    done = command("teach", "x", video, cwd=tmp_path)
    assert (done.returncode, f"ordinary {cause}" in done.stderr) == (1, True)
    assert list(tmp_path.iterdir()) == [video]


@needs_data
def test_a_real_gesture_is_found_when_repeated_and_not_in_talk(tmp_path):
    command("teach", "wide", data.CLIPS / "desk.mp4", "--start", 11, "--end", 12.6, cwd=tmp_path)
    found = {}
    for name in ("desk.mp4", "talking.mp4"):
        command(
            "track",
            data.CLIPS / name,
            "--gestures",
            "gestures.npz",
            "--out",
            f"{name}.jsonl",
            cwd=tmp_path,
        )
        lines = map(json.loads, (tmp_path / f"{name}.jsonl").read_text().splitlines())
        found[name] = {e["t"] for line in lines for e in line["events"] if e["name"] == "wide"}
    assert any(14.3 < t < 15.4 for t in found["desk.mp4"])
    # He opens his mouth, widely or less so, only between 4 and 20 s.
    assert all(4 < t < 20 for t in found["desk.mp4"])
    assert len(found["talking.mp4"]) <= 1


@pytest.mark.parametrize("name", ["", "  ", "\t", "blink", " nod ", "eyes_closed", "a\nb"])
def test_a_name_that_is_blank_or_built_in_is_refused(name, model, tmp_path):
    with pytest.raises(livetrack.GestureError, match="name"):
        Lesson(model, name, tmp_path / "g.npz", replace=True)


def test_every_built_in_event_in_the_manual_is_reserved():
    table = (data.ROOT / "docs" / "gestures.md").read_text("utf-8").partition("## Phases")[0]
    names = re.findall(r"`(\w+)`", "".join(re.findall(r"^\|[^|]*", table, re.MULTILINE)))
    assert sorted(names) == sorted(BUILT_IN)


def test_a_stored_file_keeps_the_names_that_are_now_refused(taught, tmp_path):
    np.savez(tmp_path / "g.npz", **dict(np.load(taught)) | {"names": ["blink", " "]})
    assert list(livetrack.Tracker(gestures=tmp_path / "g.npz").gestures) == ["blink", " "]


@pytest.mark.parametrize(("after", "cause"), [(0, "stopped before"), (60, "face was lost")])
def test_a_lesson_that_is_cut_off_saves_nothing(after, cause, monkeypatch, tmp_path, capsys):
    puppet = Puppet()
    frames = [puppet.pose(jaw=level) for level in np.interp(np.arange(65), (52, 58), (0, 1))]
    timed = [(frame, n / 15) for n, frame in enumerate(frames + [0 * frames[0]] * after)]
    monkeypatch.setattr(livetrack, "frames", lambda *_: (frame for frame in timed))
    with pytest.raises(SystemExit):
        main(["teach", "ah", "--gestures", str(tmp_path / "g.npz")])
    assert (cause in capsys.readouterr().err, list(tmp_path.iterdir())) == (True, [])
