"""Small faces, and more faces than are followed."""

import json

import cv2
import numpy as np
import pytest

import livetrack
from livetrack.tracking.headcount import Headcount
from tests.support import command, follow, pasted, shape_of, write_video

SEATS = [complex(x, y) for y in (250, 800) for x in (200, 950, 1700)]


@pytest.fixture(scope="module")
def shape(portrait):
    return shape_of(livetrack.detect(portrait)[0])


@pytest.fixture(scope="module")
def room(portrait, shape):
    scene = np.full((1080, 1920, 3), 120, np.uint8)
    for seat in SEATS:
        scene = pasted(scene, portrait, shape, 13, seat)
    return scene


def pair(left, right, shape):
    scene = pasted(np.full((360, 640, 3), 120, np.uint8), left, shape, 90, 170 + 190j)
    return scene if right is None else pasted(scene, right, shape, 60, 470 + 190j)


@pytest.fixture(scope="module")
def interview(demo_frames, shape):
    """The larger face rests. The smaller comes in at frame 5, and opens its mouth."""
    guest = [None] * 5 + demo_frames[110:200]
    return [pair(demo_frames[0], frame, shape) for frame in guest]


def seats_of(faces):
    return {seat for seat in SEATS for face in faces if abs(shape_of(face).mean() - seat) < 3}


def test_min_face_covers_a_room(room):
    assert len(livetrack.detect(room)) < len(SEATS)
    faces = livetrack.detect(room, min_face=13)
    assert (len(faces), seats_of(faces)) == (len(SEATS), set(SEATS))


def test_small_faces_are_found_within_three_seconds_of_coming_in(room):
    tracked = follow([np.full_like(room, 120)] + [room] * 90, max_faces=8, min_face=13)
    assert seats_of(tracked[-1]) == set(SEATS)


def test_a_large_min_face_leaves_out_the_background(interview):
    assert len(livetrack.detect(interview[-1], min_face=60)) == 2
    assert len(livetrack.detect(interview[-1], min_face=90)) == 1
    assert set(map(len, follow(interview[5:30], max_faces=2, min_face=90))) == {1}


def test_min_face_reaches_the_commands(room, tmp_path):
    cv2.imwrite(str(tmp_path / "room.png"), room)
    found = command("detect", tmp_path / "room.png", "--min-face", 13).stdout
    command("track", tmp_path, "--min-face", 13, "--max-faces", 8, "--out", tmp_path / "a.jsonl")
    tracked = (tmp_path / "a.jsonl").read_text().splitlines()[0]
    assert [len(json.loads(line)["faces"]) for line in (found, tracked)] == [len(SEATS)] * 2


@pytest.mark.parametrize("min_face", [0, 9, -20, float("nan"), float("inf")])
def test_an_impossible_min_face_is_refused(min_face):
    with pytest.raises(ValueError, match="min_face must be at least 10"):
        livetrack.Tracker(min_face=min_face)


@pytest.mark.parametrize("size", [(1, 1), (1, 3000), (30, 30)])
@pytest.mark.parametrize("min_face", [10, 5000])
def test_any_min_face_suits_any_picture(size, min_face):
    blank = np.zeros(size, np.uint8)
    assert livetrack.detect(blank, min_face=min_face) == []
    assert follow([blank] * 3, min_face=min_face) == [()] * 3


def warning_of(frames, max_faces):
    tracker = livetrack.Tracker(max_faces=max_faces)
    headcount, faces = Headcount(tracker), []
    for number, frame in enumerate(frames):
        result = tracker.update(frame, number / 30)
        headcount.update(frame, result)
        faces.append(result.faces)
    assert faces == follow(frames, max_faces=max_faces), "counting changed the tracking"
    return headcount.warning("a.mp4")


def test_the_headcount_speaks_only_if_someone_is_left_out(interview, demo_frames):
    assert "2 faces at once, and only 1 was followed; add --max-faces 2" in warning_of(interview, 1)
    assert warning_of(interview, 2) is None
    assert warning_of(demo_frames[:60], 1) is None


def test_fit_sequence_fits_the_face_of_the_trackers_id(interview, caplog):
    tracked = follow(interview, max_faces=2)
    fit = livetrack.fit_sequence(interview, face=2, iterations=0)
    assert fit.seen.tolist() == [n for n, faces in enumerate(tracked) if len(faces) == 2]
    assert np.abs(fit.landmarks[-1] - tracked[-1][1].landmarks).mean() < 1
    assert not caplog.text
    assert livetrack.fit_sequence(interview, iterations=0).landmarks[..., 0].max() < 320
    assert "choose with face=ID" in caplog.text
    with pytest.raises(livetrack.AnalysisError, match=r"no face 3; it has 1 \(0.0 to 3.1 s\), 2"):
        livetrack.fit_sequence(interview, face=3)
    with pytest.raises(ValueError, match="leave out face"):
        livetrack.fit_sequence(interview, np.ones((95, 4)), face=2)


def test_faces_that_take_turns_are_not_joined_in_silence(portrait, caplog):
    livetrack.fit_sequence([(portrait, n / 30 + 9 * (n > 9)) for n in range(20)], iterations=0)
    assert "faces 1 (0.0 to 0.3 s), 2 (9.3 to 9.6 s), which were analysed as one" in caplog.text


def test_analyze_and_sync_name_the_option_that_chooses(interview, tmp_path):
    write_video(tmp_path / "a.mp4", interview)
    said = [command("analyze", "a.mp4", *more, cwd=tmp_path).stderr for more in ([], ["--face", 2])]
    assert ["choose with --face ID" in words for words in said] == [True, False]
    phases = [
        np.load(tmp_path / folder / "analysis.npz")["mouth_phase"]
        for folder in ("a-analysis", "a-face2-analysis")
    ]
    assert ["apex" in each for each in phases] == [False, True]
    words = command("sync", "a.mp4", "a.mp4", "--face-a", 2, cwd=tmp_path).stderr
    assert ("--face-a" in words, "--face-b" in words) == (False, True)
