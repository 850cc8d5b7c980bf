"""The irises, and the mesh in 3D."""

import json

import numpy as np
import pytest

import livetrack
from livetrack.shape.similarity import Similarity, as_complex
from tests.support import command, first, follow, moved, shape_of
from tools.data import eye_distance


@pytest.fixture(scope="module")
def face(portrait):
    return livetrack.detect(portrait, mesh=True)[0]


def test_the_irises_are_where_the_portraits_are(face):
    assert face.irises.dtype == np.float32
    np.testing.assert_allclose(face.irises, [(277, 190), (360, 187)], atol=4)


def test_the_mesh_is_in_mediapipes_order_with_the_nose_nearest(face):
    assert (face.mesh.shape, face.mesh.dtype) == ((478, 3), np.float32)
    on_landmarks = face.mesh[[4, 33, 263, 61, 291, 13, 14], :2]
    np.testing.assert_allclose(on_landmarks, face.landmarks[[30, 36, 45, 48, 54, 62, 66]], atol=0.1)
    np.testing.assert_allclose(face.mesh[[468, 473], :2], face.irises, atol=0.01)
    assert face.mesh[:, 2].argmin() in (1, 4, 5)
    ears_behind_nose = face.mesh[[234, 454], 2].mean() - face.mesh[4, 2]
    assert 0.7 < ears_behind_nose / eye_distance(shape_of(face)) < 1.5


@pytest.mark.parametrize("degrees", [40, 90, 180, -120])
def test_a_face_at_any_roll_gives_the_same_mesh(portrait, face, degrees):
    linear = 0.8 * np.exp(1j * np.radians(degrees))
    move = Similarity(linear, 320 + 240j - linear * shape_of(face).mean())
    frames = [moved(portrait, move)] * 8
    for found in (livetrack.detect(frames[0], mesh=True)[0], follow(frames, mesh=True)[-1][0]):
        assert (
            np.abs(move.undo(as_complex(found.mesh[:, :2])) - as_complex(face.mesh[:, :2])).mean()
            < 2.5
        )
        assert np.abs(found.mesh[:, 2] / 0.8 - face.mesh[:, 2]).mean() < 4
        assert (found.pose.roll - face.pose.roll + degrees + 180) % 360 == pytest.approx(180, abs=4)


def test_run_publishes_the_mesh_only_when_asked(spawn, endpoint, portrait):
    assert follow([portrait])[0][0].mesh is None
    spawn("livetrack", "run", "demo", "--mesh", "--bind", endpoint)
    (face,) = first(
        livetrack.subscribe(endpoint, timeout=30), lambda r: r.faces and r.faces[0].gaze
    ).faces
    assert (face.mesh.shape, face.irises.shape, len(face.blendshapes)) == ((478, 3), (2, 2), 23)


def test_every_format_holds_the_same_new_fields(video, tmp_path):
    outputs = [
        word for kind in ("jsonl", "npz", "csv") for word in ("--out", tmp_path / f"t.{kind}")
    ]
    assert command("track", video, "--mesh", *outputs).returncode == 0
    (sent,) = json.loads((tmp_path / "t.jsonl").read_text().splitlines()[9])["faces"]
    arrays, row = (
        np.load(tmp_path / "t.npz"),
        np.genfromtxt(tmp_path / "t.csv", delimiter=",", names=True)[9],
    )
    for value, key, index, title in (
        (sent["mesh"][7][2], "mesh", (7, 2), "mesh_z_7"),
        (sent["irises"][1][0], "irises", (1, 0), "iris_x_1"),
        (sent["gaze"]["pitch"], "gaze", (1,), "gaze_pitch"),
        (sent["blendshapes"]["eyeLookUpLeft"], "eyeLookUpLeft", (), "eyeLookUpLeft"),
    ):
        np.testing.assert_allclose([arrays[key][9, 0][index], row[title]], value, atol=1e-3)
