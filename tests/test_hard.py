"""The inputs of data/hard, with their model-labelled answers."""

from dataclasses import astuple
from functools import cache

import numpy as np
import pytest

import livetrack
from livetrack.shape import ibug
from tests.support import clip, follow, ids, needs_data
from tools import data
from tools.benchmark.signals import BUILT_IN

pytestmark = needs_data
BLINKS = [18, 46, 145, 197]


@cache
def tracked(name):
    tracker = livetrack.Tracker()
    return [tracker.update(*timed) for timed in livetrack.frames(data.HARD / f"{name}.mp4")]


def faces(name):
    assert set(ids(result.faces for result in tracked(name))) == {(1,)}
    return [result.faces[0] for result in tracked(name)]


def events(name):
    return [(e.name, r.frame) for r in tracked(name) for e in r.events if e.name in BUILT_IN]


def detected(name):
    return livetrack.detect(data.read(data.HARD / name))


@pytest.mark.parametrize(
    "name", ["profile-missed", "sunglasses-missed", "beard-glasses-missed", "dark"]
)
def test_one_face_is_found(name):
    assert len(detected(f"{name}.png")) == 1


@pytest.mark.parametrize("name", ["dog", "monkey"])
def test_an_animal_is_no_face(name):
    assert detected(f"{name}.jpg") == []


def test_a_profile_is_read_as_one_and_its_far_eye_is_hidden():
    (face,) = detected("profile-yaw.png")
    assert face.pose.yaw < -75
    assert face.visible[ibug.RIGHT_EYE].max() < 0.5 < face.visible[ibug.LEFT_EYE].mean()
    assert face.blendshapes["eyeBlinkRight"] is None


def test_a_face_on_its_side_is_tracked():
    assert all(70 < abs(face.pose.roll) < 110 for face in faces("lying"))


def test_sunglasses_hide_the_eyes():
    for face in faces("sunglasses") + detected("sunglasses-visible.png"):
        assert face.visible[ibug.EYES].mean() < 0.3 < 0.8 < face.visible[48:].mean()
        assert (face.gaze, face.blendshapes["eyeBlinkLeft"]) == (None, None)


def test_a_fringe_hides_the_brows_and_not_the_eyes():
    for face in faces("fringe"):
        assert (face.signals["brow_left"], face.signals["brow_right"]) == (None, None)
        assert face.visible[ibug.EYES].mean() > 0.8


def test_glare_gives_nil_for_the_eyes():
    assert {face.signals[f"blink_{s}"] for face in faces("glare") for s in ("left", "right")} == {
        None
    }
    assert events("glare") == []


def test_a_microphone_is_not_an_open_mouth():
    assert (faces("mic")[169].signals["mouth_open"] or 0) < 0.2
    assert max(face.signals["mouth_open"] or 0 for face in faces("mic")[100:]) < 0.3


def test_a_headset_leaves_the_pose():
    worn, bare = faces("vr"), follow(clip("head-turns.avi", len(tracked("vr"))))
    gaps = [
        np.subtract(astuple(a.pose), astuple(b.pose))[:3]
        for a, (b,) in zip(worn, bare, strict=True)
    ]
    assert np.abs(gaps).mean(axis=0).max() < 6
    assert max(face.visible[ibug.EYES].max() for face in worn) < 0.5


def test_winks_are_winks_and_looking_down_is_not_shut():
    assert [name for name, _ in events("wink")][:2] == ["wink_left", "wink_right"]
    signals = faces("wink")[100].signals
    assert max(signals["blink_left"], signals["blink_right"]) < 0.3


def test_dark_frames_between_the_others_change_nothing():
    assert faces("irflicker")
    names, frames = zip(*events("irflicker"), strict=True)
    assert names == ("blink",) * 4
    np.testing.assert_allclose(frames, BLINKS, atol=3)
