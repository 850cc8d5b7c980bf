"""Who is reported, when, and under which id."""

import numpy as np
import pytest

import livetrack
from tests.support import clip, follow, ids, moved, needs_data, pasted, placing, shape_of, shapes
from tools import data

pytestmark = needs_data


class Actor:
    def __init__(self, name):
        self.frames = clip(name, 200)
        self.shapes = shapes(follow(self.frames))

    def alone(self, start, stop):
        return [moved(self.frames[n], placing(self.shapes[n], 90)) for n in range(start, stop)]

    def onto(self, scene, number, eyes, at):
        return pasted(scene, self.frames[number], self.shapes[number], eyes, at)


@pytest.fixture(scope="module")
def speaker():
    return Actor("talking.mp4")


@pytest.fixture(scope="module")
def other():
    return Actor("mouth-open.mp4")


@pytest.fixture(scope="module")
def room():
    return np.pad(clip("no-face-bottles.mp4", 1)[0], ((60, 60), (0, 0), (0, 0)), "edge")


@pytest.mark.parametrize("name", ["no-face-bottles.mp4", "no-face-title.mp4"])
def test_no_false_faces(name):
    tracker = livetrack.Tracker()
    assert not any(tracker.update(*timed).faces for timed in livetrack.frames(data.CLIPS / name))


def test_a_face_is_gone_within_two_frames_and_back_within_five():
    found = np.reshape([bool(faces) for faces in follow(clip("face-then-none.mov") * 3)], (3, -1))
    assert found[:, 5:72].all()
    assert not found[:, 74:].any()


def test_a_cut_to_elsewhere_in_the_frame_keeps_the_id(speaker, room):
    frames = [speaker.onto(room, n, 70, 150 + 200j if n < 40 else 480 + 300j) for n in range(80)]
    tracked = follow(frames)
    assert set(ids(tracked[:40] + tracked[45:])) == {(1,)}
    assert all(shape_of(faces[0]).mean().real > 450 for faces in tracked[40:] if faces)


def test_someone_hidden_for_two_seconds_keeps_their_id_and_neutral_face(other, room):
    shown = other.alone(0, 200)
    unbroken = follow(shown)
    widest = max(range(105, 200), key=lambda n: np.linalg.norm(unbroken[n][0].slow["mouth"]))
    shown[widest - 65 : widest - 5] = [room] * 60
    tracked = follow(shown)
    assert set(ids(tracked)) == {(1,), ()}
    expected = unbroken[widest][0].slow["mouth"]
    assert np.linalg.norm(tracked[widest][0].slow["mouth"] - expected) < 0.35 * np.linalg.norm(
        expected
    )


@pytest.mark.parametrize("gap", [0, 20])
def test_another_person_in_the_same_place_gets_a_new_id(speaker, other, room, gap):
    tracked = ids(
        follow(speaker.alone(0, 40) + [room] * gap + other.alone(0, 20) + speaker.alone(60, 80))
    )
    assert set(tracked[:40]) == set(tracked[-15:]) == {(1,)}
    assert (1,) not in tracked[40:-20]
    assert set(tracked[-35:-20]) == {(2,)}


def test_three_people_who_move_about_keep_their_ids():
    tracker = livetrack.Tracker(max_faces=4)
    tracked = [
        tracker.update(*timed).faces for timed in livetrack.frames(data.CLIPS / "four-faces.avi")
    ]
    assert {face.id for faces in tracked for face in faces} == {1, 2, 3}
    assert np.mean([len(faces) == 3 for faces in tracked]) > 0.95
    # They stand in the same order at the end as at the start.
    start, end = (
        [f.id for f in sorted(tracked[n], key=lambda f: f.landmarks[30, 0])] for n in (30, -1)
    )
    assert start == end


@pytest.mark.parametrize("max_faces", [1, 2])
def test_someone_who_walks_behind_takes_nobodys_place(speaker, other, room, max_faces):
    frames = [
        speaker.onto(
            other.onto(room, n, 55, 60 + 4 * n + 220j) if n > 5 else room, n, 90, 320 + 240j
        )
        for n in range(135)
    ]
    tracked = follow(frames, max_faces=max_faces)
    assert {faces[0].id for faces in tracked} == {1}
    assert np.abs(shapes(tracked).mean(axis=1) - (320 + 240j)).max() < 5
    assert ids(tracked)[20] == ids(tracked)[-1] == (1, 2)[:max_faces]


@pytest.mark.parametrize(
    ("first_lives", "second_lives"), [(False, True), (False, False), (True, True)]
)
def test_only_a_live_larger_face_takes_over_and_only_from_a_picture(
    speaker, other, room, first_lives, second_lives
):
    rng, frames = np.random.default_rng(0), []
    for number in range(130):
        scene = other.onto(room, number * first_lives, 55, 120 + 150j + 5 * np.sin(number / 9))
        if number >= 60:
            scene = speaker.onto(scene, number * second_lives, 100, 420 + 260j)
        frames.append(np.uint8(np.clip(scene + rng.normal(0, 4, scene.shape), 0, 255)))
    tracked = ids(follow(frames))
    assert set(tracked[:60]) == {(1,)}
    assert tracked[-1] == ((2,) if second_lives and not first_lives else (1,))
