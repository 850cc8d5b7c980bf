"""Switches and pointers."""

import subprocess
import sys

import numpy as np
import pytest

from livetrack import Face, Pointer, Pose, Result, Switch
from tests.support import needs_data
from tools.benchmark.common import tracked


def result(number, yaw=0.0, pitch=0.0, face_id=1, **signals):
    face = Face(
        face_id,
        1,
        np.zeros((68, 2)),
        np.ones(68),
        pose=Pose(yaw, pitch, 0, 0, 0, 50),
        signals=signals,
    )
    return Result((face,) * bool(face_id), number, number / 10)


def changes(switch, results):
    return [(each.frame, change) for each in results if (change := switch.update(each))]


def test_a_switch_waits_for_its_hold_and_has_hysteresis():
    levels = [0, 0.9, 0.9, 0, 0.7, 0.7, 0.7, 0.7, 0.4, 0.7, 0.4, 0.2, 0.5]
    results = [result(number, smile=level) for number, level in enumerate(levels)]
    assert changes(Switch("smile", hold=0.25), results) == [(7, "press"), (11, "release")]


@pytest.mark.parametrize(
    ("levels", "pressed_at"),
    [
        ([0.62, 0.62, 0.62, 0.58] * 3, [6]),  # a dip costs its time twice
        ([0.62, 0.62, 0.62, 0.2] * 3, []),
        ([0.62, 0.62, 0.5, 0.5, 0.5] * 20, []),  # brief peaks do not add up
    ],
)
def test_a_hold_survives_a_dip_but_not_a_release(levels, pressed_at):
    results = [result(number, smile=level) for number, level in enumerate(levels)]
    assert changes(Switch("smile", hold=0.35), results) == [(n, "press") for n in pressed_at]


@pytest.mark.parametrize(
    "then",
    [
        result(1, face_id=0),
        result(1, smile=None),
        result(1, face_id=2, smile=1),
        Result(frame=1, status="ended"),
    ],
)
def test_a_switch_is_released_when_its_face_or_its_part_is_gone(then):
    assert changes(Switch("smile", hold=0), [result(0, smile=1), then]) == [
        (0, "press"),
        (1, "release"),
    ]


def test_a_wink_switch_ignores_shut_eyes():
    both, one = result(0, blink_left=1, blink_right=1), result(1, blink_left=1, blink_right=0.2)
    assert changes(Switch("wink_left", hold=0), [both, one]) == [(1, "press")]
    assert changes(Switch("wink_right", hold=0), [both, one]) == []


def test_wrong_settings_are_named():
    with pytest.raises(ValueError, match=r"'smlie'.*smile"):
        Switch("smlie").update(result(0, smile=0))
    with pytest.raises(ValueError, match="release < press"):
        Switch("smile", press=0.2)
    with pytest.raises(ValueError, match="dwell"):
        Pointer((9, 9), dwell=0)


@pytest.mark.parametrize("seed", range(5))
def test_a_pointer_never_leaves_the_screen_and_comes_straight_back(seed):
    pointer, turns = Pointer((800, 600)), np.random.default_rng(seed).normal(0, 30, (200, 2))
    places = np.array([pointer.update(result(n, *turn)) for n, turn in enumerate(turns)])
    assert (places.min(axis=0).tolist(), places.max(axis=0).tolist()) == ([0, 0], [799, 599])
    pointer.update(result(200, yaw=170))
    assert pointer.update(result(201, yaw=165))[0] == pytest.approx(90, abs=5)


def test_a_pointer_follows_the_head_beyond_its_dead_zone_and_recentres():
    pointer = Pointer((801, 601), span=40, dead_zone=0.5)
    assert pointer.update(result(0, 7, 3)) == pointer.update(result(1, 7.3, 3.3)) == (400, 300)
    assert pointer.update(result(2, 12.5, 3)) == pointer.update(result(3, face_id=0)) == (300, 300)
    assert pointer.update(result(4, 12, 8.5)) == (300, 200)
    pointer.recentre()
    assert pointer.update(result(5, 12, 8.5)) == (400, 300)


def test_a_dwell_clicks_once_in_each_new_place_and_never_without_a_face():
    pointer, yaws = (
        Pointer((800, 600), dwell=0.95),
        [0] * 30 + [9] * 30 + [-9] * 5 + [None] * 20 + [-9] * 20,
    )
    results = (result(n, yaw or 0, face_id=int(yaw is not None)) for n, yaw in enumerate(yaws))
    assert [each.frame for each in results if pointer.update(each) and pointer.clicked] == [40]


def test_they_need_no_opencv():
    program = (
        "import sys, livetrack; livetrack.Switch, livetrack.Pointer; print('cv2' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"


@needs_data
@pytest.mark.parametrize("name", ["brow_left", "brow_right", "wink_left", "wink_right"])
def test_talking_presses_nothing(name):
    assert changes(Switch(name), tracked("talking.mp4")) == []


@needs_data
def test_real_brows_and_a_real_wink_press():
    assert len(changes(Switch("browInnerUp"), tracked("desk.mp4")[:270])) == 8
    assert changes(Switch("wink_right"), tracked("looking-around.mp4"))
