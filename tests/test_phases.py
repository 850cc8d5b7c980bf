from itertools import groupby

import numpy as np
import pytest

import livetrack
from livetrack.behaviour.phase import Phases
from livetrack.config import DEFAULTS
from tests.support import clip, needs_data
from tools.benchmark import behaviour

CYCLE = ["onset", "apex", "offset", "neutral"]


def changes(values, fps=30, slowness=(0.1, 0.2)):
    machine = Phases(3, DEFAULTS)
    phases = [
        machine.update(list(row), np.array(slowness), n / fps) for n, row in enumerate(values)
    ]
    return [phase for phase, _ in groupby(["neutral", *phases])][1:]


@pytest.mark.parametrize("seed", range(40))
def test_any_one_expression_is_one_cycle(seed):
    rng = np.random.default_rng(seed)
    fps, height = rng.choice([15, 30, 60]), rng.choice([-1, 1]) * rng.uniform(5, 25)
    corners = rng.uniform((0.3, 0.05, 0.1, 0.05), (1, 1.2, 4, 1.2)).cumsum()
    t = np.arange(0, corners[-1] + 1, 1 / fps)
    values = np.outer(np.interp(t, corners, (0, height, height, 0)), rng.permutation([1, 0.3]))
    assert changes(values + rng.normal(0, 0.08, values.shape), fps) == CYCLE


def test_the_slowest_of_two_active_components_decides():
    t = np.arange(120) / 30
    held = np.interp(t, (0.5, 0.6, 3, 3.2), (0, 8, 8, 0))
    flutter = held * (1.05 + 0.22 * np.cos(12 * (t - 0.55)))
    assert changes(np.column_stack([flutter, held]), slowness=(0.5, 0.02)) == CYCLE
    assert changes(np.column_stack([flutter, held]), slowness=(0.02, 0.5)) != CYCLE


def test_the_demos_expressions_are_events_of_their_own_regions(demo_frames):
    tracker = livetrack.Tracker()
    events = [
        e for n, frame in enumerate(demo_frames) for e in tracker.update(frame, n / 30).events
    ]
    assert [event.id for event in events] == list(range(1, len(events) + 1))
    assert [e.name for e in events if e.name.startswith("mouth")] == [
        f"mouth_{p}" for p in CYCLE
    ] * 2
    onset = next(event for event in events if event.name == "mouth_onset")
    assert (onset.face, 1.5 < onset.t < 2.1) == (1, True)
    assert not any(event.name.startswith("brows") for event in events if event.t < 7)


@needs_data
def test_four_raisings_of_the_brows_are_four_cycles_of_the_first_slot():
    tracker = livetrack.Tracker()
    results = [tracker.update(frame, n / 25) for n, frame in enumerate(clip("desk.mp4", 270))]
    assert [e.name for r in results for e in r.events if "brows" in e.name] == [
        f"brows_{p}" for p in CYCLE
    ] * 4
    assert results[70].faces[0].slow["brows"].argmax() == 0


def test_a_program_can_reset_the_neutral_face(demo_frames):
    tracker = livetrack.Tracker()

    def mouth_after(frames, start):
        results = [tracker.update(frame, (start + n) / 30) for n, frame in enumerate(frames)]
        return np.linalg.norm(results[-1].faces[0].slow["mouth"])

    smiling = mouth_after(demo_frames[:75], 0)
    tracker.reset_neutral(face_id=99)
    assert mouth_after([demo_frames[75]] * 30, 75) > 0.8 * smiling > 3
    tracker.reset_neutral()
    assert mouth_after([demo_frames[75]] * 30, 105) < 0.1 * smiling


@needs_data
def test_the_promises_of_the_slow_features_hold():
    assert [row for row in behaviour.promises() if row.missed] == []
