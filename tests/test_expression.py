"""Blendshapes, gaze and the neutral face."""

from itertools import islice

import cv2
import numpy as np
import pytest

import livetrack
from livetrack.behaviour.blendshapes import BLENDSHAPES
from livetrack.behaviour.neutral import Neutral
from livetrack.capture.demo import Puppet
from livetrack.config import DEFAULTS
from livetrack.detector.expression import AXES
from tests.support import clip, follow, needs_data
from tools import data
from tools.benchmark import expression_table
from tools.benchmark.common import retimed, tracked
from tools.benchmark.signals import BUILT_IN, events_at

BROW = AXES.index("brow_left")


def rest_after(model, levels):
    """The brow's estimate, after a reading for each fifth of a second."""
    neutral, readings = (
        Neutral(model.expression.rest, model.expression.spread, DEFAULTS),
        model.expression.rest.copy(),
    )
    for readings[BROW] in levels:
        neutral.observe(readings, np.full(len(AXES), 0.2))
    return neutral.rest[BROW]


@pytest.mark.parametrize("seed", range(10))
def test_rest_is_found_whichever_comes_first_and_however_long_the_other_is_held(model, seed):
    rng = np.random.default_rng(seed)
    rest = rng.uniform(-0.25, 0.25)
    spells = [rest + rng.normal(0, 0.03, 10), rest + 0.8 + rng.normal(0, 0.03, 300)]
    for order in (spells, spells[::-1]):
        assert rest_after(model, np.concatenate(order)) == pytest.approx(rest, abs=0.1)


def test_a_still_picture_has_blendshapes_and_gaze():
    puppet = Puppet()
    rest, smiling, gaping = (
        livetrack.detect(puppet.pose(**how))[0] for how in ({}, {"smile": 1}, {"jaw": 1})
    )
    assert tuple(rest.blendshapes) == BLENDSHAPES
    assert rest.blendshapes["mouthSmileLeft"] < 0.2 < 0.3 < smiling.blendshapes["mouthSmileLeft"]
    assert rest.blendshapes["jawOpen"] < 0.2 < 0.3 < gaping.blendshapes["jawOpen"]
    assert max(abs(rest.gaze.yaw), abs(rest.gaze.pitch)) < 20


@pytest.mark.parametrize(
    ("part", "name", "region"), [("smile", "smile", "mouth"), ("brows", "brow_left", "brows")]
)
def test_an_expression_that_is_held_for_a_minute_stays(part, name, region):
    puppet, tracker = Puppet(), livetrack.Tracker()
    frames = [puppet.pose(**{part: level}) for level in np.linspace(0, 1, 6)]
    positions = np.r_[np.zeros(45), np.arange(5), np.full(900, 5)]
    results = [tracker.update(f, n / 15) for n, f in enumerate(retimed(frames, positions))]
    early, late = (results[n].faces[0] for n in (60, -1))
    assert late.signals[name] > 0.85 * early.signals[name] > 0.25
    assert np.linalg.norm(late.slow[region]) > 0.7 * np.linalg.norm(early.slow[region])
    assert not [e for r in results for e in r.events if e.name.endswith("offset")]


def test_the_same_events_come_at_any_frame_rate(demo_frames):
    timed = [(frame, number / 30) for number, frame in enumerate(demo_frames)]
    for kind in (BUILT_IN, ("mouth", "brows")):
        names = [
            [e.name for e in events_at(timed, rate) if e.name.startswith(kind)]
            for rate in (15, 25, 30, 60)
        ]
        assert names[0] == names[1] == names[2] == names[3] != []


def test_every_blendshape_has_high_and_low_rows_in_the_table():
    labelled = {(name, is_high) for _, _, name, is_high in expression_table.rows()}
    assert {(name, is_high) for name in BLENDSHAPES for is_high in (True, False)} <= labelled


@needs_data
def test_a_singer_who_never_rests_has_slow_features_and_phases():
    faces = [result.faces[0] for result in tracked("singing.mp4")]
    assert np.mean([face.slow["mouth"].any() for face in faces]) > 0.99
    assert faces[100].phase["mouth"] != "neutral"


@needs_data
def test_a_signal_does_not_depend_on_where_tracking_began():
    frames = clip("looking-around.mp4", 181)
    early, late = (follow(frames[start:])[-1][0].signals for start in (0, 26))
    np.testing.assert_allclose(list(early.values()), list(late.values()), atol=0.15)


@needs_data
@pytest.mark.parametrize("rate", [25, 30])
@pytest.mark.parametrize("start", [0, 14, 30])
def test_a_new_persons_smile_is_high_however_soon_it_comes(start, rate):
    tracker = livetrack.Tracker()
    results = [tracker.update(f, n / rate) for n, f in enumerate(clip("smile.mp4", 45)[start:])]
    assert results[-1].faces[0].signals["smile"] > 0.5


@needs_data
def test_a_smirk_is_no_wink_and_rolling_eyes_do_not_blink():
    assert not [e for r in tracked("smirks.mp4") for e in r.events if e.name.startswith("wink")]
    assert not [e for r in tracked("eye-rolls.mp4")[484:516] for e in r.events if e.name == "blink"]


@needs_data
def test_a_long_closure_is_one_event_and_has_no_gaze():
    results = [livetrack.Tracker()]
    frames = retimed(clip("lips.mp4", 30), np.r_[np.arange(13), np.full(60, 13), np.arange(13, 29)])
    results = [results[0].update(frame, number / 30) for number, frame in enumerate(frames)]
    assert [e.name for r in results for e in r.events if e.name in BUILT_IN] == ["eyes_closed"]
    assert (results[40].faces[0].gaze, results[40].faces[0].blendshapes["eyeBlinkLeft"] > 0.8) == (
        None,
        True,
    )


@needs_data
@pytest.mark.parametrize("name", ["smile.mp4", "lips.mp4", "head-turns.avi"])
def test_a_dark_noisy_still_head_does_nothing(name):
    rng, tracker, dark = (
        np.random.default_rng(0),
        livetrack.Tracker(),
        0.08 * clip(name, 1)[0][..., 1],
    )
    frames = (np.uint8((dark + rng.normal(0, 3, dark.shape)).clip(0)) for _ in range(200))
    results = [tracker.update(frame, number / 30) for number, frame in enumerate(frames)]
    assert {face.id for result in results for face in result.faces} == {1}
    assert not [e for result in results for e in result.events if e.name in BUILT_IN]


@needs_data
def test_gaze_has_the_poses_signs_and_a_mirror_swaps_the_sides():
    """In frame 84 she looks to the picture's right, which is her own left."""
    frame = next(islice(livetrack.frames(data.CLIPS / "eye-rolls.mp4"), 84, None))[0]
    plain, mirrored = (livetrack.detect(image)[0] for image in (frame, cv2.flip(frame, 1)))
    assert plain.gaze.yaw > 20 > -20 > mirrored.gaze.yaw
    assert plain.blendshapes["eyeLookOutLeft"] > 0.5 < mirrored.blendshapes["eyeLookOutRight"]
    assert plain.blendshapes["eyeLookInLeft"] == mirrored.blendshapes["eyeLookInRight"] == 0
