"""What a program does with results: boxes, matrices, JSON, pickles and drawings."""

import json
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import livetrack
from livetrack import Gaze, Pose
from livetrack.behaviour.blendshapes import INPUTS, Scales
from livetrack.behaviour.profile import Profile
from livetrack.config import DEFAULTS
from livetrack.message.reading import from_message
from livetrack.outputs.recording import read_recording
from tests.support import moved, placing, shape_of
from tools.data import ROOT

OLD_RECORDING = ROOT / "tests" / "stored" / "track-v1.jsonl"


@pytest.fixture(scope="module")
def result(portrait):
    return livetrack.Tracker(mesh=True).update(portrait, 0)


def test_the_box_is_tight_round_the_landmarks_wherever_a_face_comes_from(result, portrait):
    stored = next(r for r in map(from_message, read_recording(OLD_RECORDING)) if r.faces)
    for face in (*result.faces, *livetrack.detect(portrait), *stored.faces):
        corners = [*face.landmarks.min(axis=0), *face.landmarks.max(axis=0)]
        assert face.box.tolist() == corners
        assert face.to_dict()["box"] == pytest.approx(corners, abs=1e-3)
    (again,) = livetrack.detect(portrait, box=result.faces[0].box)
    np.testing.assert_allclose(again.box, result.faces[0].box, atol=3)


@pytest.mark.parametrize(("at", "roll"), [(320 + 240j, 0), (130 + 150j, 40), (500 + 330j, -25)])
def test_the_matrix_projects_the_models_head_onto_the_face(result, portrait, model, at, roll):
    frame = moved(portrait, placing(shape_of(result.faces[0]), 60, at, roll))
    (face,) = livetrack.detect(frame, fov=60)
    matrix = face.pose.matrix
    seen = model.head.shape[:68] @ matrix[:3, :3].T + matrix[:3, 3]
    pixels = seen[:, :2] / seen[:, 2:] * 320 / np.tan(np.radians(30)) + (319.5, 239.5)
    assert np.linalg.norm(pixels - face.landmarks, axis=1)[27:48].mean() < 3


@pytest.mark.parametrize("seed", range(5))
def test_the_matrix_is_rigid_and_holds_the_poses_angles(seed):
    yaw, pitch, roll = np.random.default_rng(seed).uniform(-80, 80, 3)
    turn = Pose(yaw, pitch, roll, 1, 2, 3).matrix[:3, :3]
    np.testing.assert_allclose(turn @ turn.T, np.eye(3), atol=1e-12)
    right, down, away = turn @ (0, 0, -1)  # where the nose points
    angles = np.arctan2(right, -away), np.arcsin(-down), np.arctan2(-turn[1, 0], turn[1, 1])
    assert np.degrees(angles) == pytest.approx((yaw, pitch, roll))


def test_to_dict_is_strict_json_that_reads_back(result):
    plain = result.to_dict()
    assert json.loads(json.dumps(plain, allow_nan=False)) == plain
    np.testing.assert_allclose(from_message(plain).faces[0].mesh, result.faces[0].mesh, atol=1e-3)
    assert livetrack.Result(status="ended").to_dict()["faces"] == []


def test_records_are_equal_by_value(result):
    copy, (face,) = pickle.loads(pickle.dumps(result)), result.faces
    assert (copy, hash(copy)) == (result, hash(result))
    for change in (
        {"landmarks": face.landmarks + 1},
        {"slow": face.slow | {"mouth": face.slow["mouth"] + 1}},
        {"signals": face.signals | {"smile": None}},
        {"phase": {}},
        {"mesh": None},
        {"gaze": Gaze(0, 0)},
    ):
        assert replace(result, faces=(replace(face, **change),)) != result


def test_records_need_no_opencv(result):
    program = (
        "import pickle, sys; r = pickle.load(sys.stdin.buffer); f = r.faces[0];"
        "f.box, f.pose.matrix, r.to_dict(), f == f; assert 'cv2' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], input=pickle.dumps(result), check=True)


def marked(picture):
    """The box round what is drawn on black."""
    rows, columns = np.nonzero(picture.any(axis=2))
    return np.array([columns.min(), rows.min(), columns.max(), rows.max()])


def test_draw_takes_any_result_and_leaves_the_frame_alone(result, portrait):
    black, (face,) = np.zeros_like(portrait), result.faces
    picture = livetrack.draw(black, result)
    assert not black.any()
    for frame, faces in ((black, face), (black, [face]), (black[..., 0], result)):
        np.testing.assert_array_equal(livetrack.draw(frame, faces), picture)
    halved = livetrack.draw(black[::2, ::2], result)
    np.testing.assert_allclose(2 * marked(halved)[2:], marked(picture)[2:], atol=6)
    assert not livetrack.draw(black, livetrack.Result(status="ended")).any()
    with pytest.raises(TypeError, match="Result or faces, but got dict"):
        livetrack.draw(black, result.to_dict())


def test_draw_shows_the_mesh_and_where_the_eyes_look(result, portrait):
    black, (face,) = np.zeros_like(portrait), result.faces
    bare = replace(face, mesh=None, gaze=None)

    def added(**fields):
        return marked(livetrack.draw(black, replace(bare, **fields)) ^ livetrack.draw(black, bare))

    corners = [*face.mesh[:, :2].min(axis=0), *face.mesh[:, :2].max(axis=0)]
    np.testing.assert_allclose(added(mesh=face.mesh), corners, atol=5)
    ahead = added(gaze=Gaze(0, 0))
    assert np.sign((added(gaze=Gaze(30, 30)) - ahead) / 10 // 1).tolist() == [0, -1, 1, 0]


def test_the_mesh_and_the_profile_change_for_someone_who_is_there(demo_frames):
    tracker, times = livetrack.Tracker(), iter(range(9))

    def seen():
        return tracker.update(demo_frames[0], next(times) / 30).faces[0]

    assert seen().mesh is None
    tracker.mesh = True
    assert seen().mesh.shape == (478, 3)
    rest = tracker.people[0].readings.copy()
    rest[INPUTS.index("brow_left")] -= 0.2
    tracker.profile = Profile(rest, *np.full((2, len(rest)), 0.2))
    assert seen().signals["brow_left"] > 0.7
    tracker.profile = None
    assert (seen().signals["brow_left"] < 0.3, seen().id) == (True, 1)
    assert (tracker.basis_images(1).ndim, tracker.basis_images(2)) == (3, None)
    with pytest.raises(TypeError, match="Profile or None"):
        tracker.profile = "me.json"


@pytest.mark.parametrize("turn", [0, 15, 40])
def test_a_full_movement_reads_1_however_the_head_is_turned(turn):
    inputs = np.eye(len(INPUTS))[INPUTS.index("brow_left")]
    signals, _ = Scales(DEFAULTS, None).levels(inputs, None, np.cos(np.radians(turn)))
    assert signals["brow_left"] == pytest.approx(1)
