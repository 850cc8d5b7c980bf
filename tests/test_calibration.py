"""`livetrack calibrate`, and its profiles."""

import json
from pathlib import Path

import numpy as np
import pytest

import livetrack
from livetrack.behaviour.calibration import MOVES, Calibration
from livetrack.capture.demo import Puppet
from livetrack.cli import main
from tests.support import command, follow, write_video

SLIGHT = 0.55  # of the puppet's brows, which reads as under a third of the usual range
STORED = Path(__file__).with_name("stored") / "profile-v1.json"


def slight_raises(count):
    puppet = Puppet()
    levels = np.r_[np.zeros(70), np.tile(np.interp(range(50), (0, 5, 30, 35), (0, 1, 1, 0)), count)]
    return [puppet.pose(brows=SLIGHT * level) for level in levels]


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("calibration") / "me.mp4", slight_raises(2))


@pytest.fixture(scope="module")
def profile(video):
    done = command("calibrate", video, "--out", video.with_suffix(".json"))
    assert (done.returncode, "brow_left" in done.stderr, "jaw" in done.stderr) == (0, True, False)
    return video.with_suffix(".json")


def brows(frames, **options):
    return np.array([faces[0].signals["brow_left"] for faces in follow(frames, **options)])


def test_a_slight_movement_gets_the_full_range_from_the_first_frame(profile):
    frames = slight_raises(2)[80:]
    assert brows(frames).max() < 0.6
    own = brows(frames, profile=profile)
    assert min(own[0], own[60]) > 0.7 > 0.2 > max(own[35], own[-1])


def test_track_takes_a_profile_and_does_not_write_over_it(profile, video, tmp_path):
    command("track", video, "--profile", profile, "--out", tmp_path / "t.npz")
    assert np.load(tmp_path / "t.npz")["brow_left"].max() > 0.9
    assert "exists" in command("calibrate", video, "--out", profile).stderr


def test_at_a_camera_it_asks_for_each_movement(monkeypatch, tmp_path, capsys):
    puppet = Puppet()
    rest, raised = puppet.pose(), puppet.pose(brows=SLIGHT)
    frames = ((raised if 5 < n / 15 < 7 else rest, n / 15) for n in range(9999))
    monkeypatch.setattr(livetrack, "frames", lambda *_: frames)
    main(["calibrate", "--out", str(tmp_path / "me.json")], standalone_mode=False)
    said = capsys.readouterr().err
    assert [line.split(", as far")[0] for line in said.splitlines() if "as far" in line] == list(
        MOVES
    )
    assert brows([raised], profile=tmp_path / "me.json")[0] > 0.7


@pytest.mark.parametrize(
    ("frames", "cause"),
    [
        (lambda demo: demo[:40], "needs 2 s"),
        (lambda demo: demo[:1] * 100, "hardly moved"),
        (lambda demo: demo[30:200], "begin at rest"),
        (lambda demo: [0 * demo[0]] * 9, "no face"),
    ],
)
def test_a_failed_calibration_says_why_and_writes_nothing(frames, cause, demo_frames, tmp_path):
    video = write_video(tmp_path / "v.mp4", frames(demo_frames))
    done = command("calibrate", video, "--out", tmp_path / "me.json")
    assert (done.returncode, cause in done.stderr, list(tmp_path.iterdir())) == (1, True, [video])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_version_1_profile_opens_however_an_editor_saved_it(encoding, tmp_path):
    (tmp_path / "p.json").write_text(STORED.read_text("utf-8"), encoding, newline="\r\n")
    assert brows([Puppet().pose(brows=SLIGHT)], profile=tmp_path / "p.json")[0] > 0.6


@pytest.mark.parametrize("value", [None, "x", [], [1], {}, 1e99, -1, 0, 10**400])
@pytest.mark.parametrize("key", ["rest", "up"])
def test_a_spoilt_profile_works_or_is_refused(key, value, tmp_path, portrait):
    contents = json.loads(STORED.read_bytes())
    contents["axes"]["brow_left"][key] = value
    (tmp_path / "p.json").write_text(json.dumps(contents))
    if (key, value) in (("up", None), ("rest", -1), ("rest", 0)):
        assert 0 <= brows([portrait], profile=tmp_path / "p.json")[0] <= 1
    else:
        with pytest.raises(livetrack.ProfileError, match="damaged"):
            livetrack.Tracker(profile=tmp_path / "p.json")


def test_a_newer_profile_is_refused(tmp_path):
    (tmp_path / "p.json").write_text('{"version": 2}')
    with pytest.raises(livetrack.ProfileError, match="format version 2"):
        livetrack.Tracker(profile=tmp_path / "p.json")


def test_a_rest_that_fails_is_reported_at_once(demo_frames):
    tracker, calibration = livetrack.Tracker(), Calibration(live=False)
    with pytest.raises(livetrack.ProfileError, match="begin at rest"):
        for number, frame in enumerate(demo_frames[130:]):
            calibration.watch(tracker.update(frame, number / 30), tracker.people)
    assert number <= 61
