"""What users stored with release 0.2.0 still opens. That release's own commit writes the files."""

import io
import os
import subprocess
import sys
import tarfile
from dataclasses import astuple

import numpy as np
import pytest

import livetrack
from tests.kites import kites
from tests.support import command, first, follow, inner_error, needs, shape_of, write_video
from tools import data

RELEASE = "ad90a40"
pytestmark = [
    needs("git"),
    pytest.mark.skipif(not (data.ROOT / ".git").exists(), reason="needs a git checkout"),
]


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    """Runs the old release's command, in the folder that holds it."""
    folder = tmp_path_factory.mktemp("release")
    archive = subprocess.check_output(["git", "archive", RELEASE, "livetrack"], cwd=data.ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")

    def run(*words):
        words = [sys.executable, "-m", "livetrack", *map(str, words)]
        subprocess.run(words, check=True, cwd=folder, env=os.environ | {"PYTHONPATH": str(folder)})

    run.folder = folder
    return run


def assert_a_whole_face(model, demo_frames):
    tracked, truth = follow(demo_frames[:170], model=model), livetrack.detect(demo_frames[0])[0]
    rest, gaping = tracked[5][0], tracked[160][0]
    assert (
        inner_error(shape_of(livetrack.detect(demo_frames[0], model=model)[0]), shape_of(truth)) < 6
    )
    np.testing.assert_allclose(astuple(tracked[0][0].pose), astuple(truth.pose), atol=12)
    assert (rest.irises, rest.blendshapes, len(rest.signals)) == (None, {}, 6)
    return rest.signals, gaping.signals


def test_the_old_face_model_tracks_with_pose_signals_and_dense_points(old, demo_frames):
    model = old.folder / "livetrack" / "models" / "face" / "model.npz"
    assert np.load(model)["version"] == 1
    rest, gaping = assert_a_whole_face(model, demo_frames)
    assert rest["mouth_open"] < 0.1 < 0.3 < gaping["mouth_open"]
    assert livetrack.detect(demo_frames[0], model=model, dense=True)[0].landmarks.shape == (536, 2)
    with pytest.raises(livetrack.ModelError, match="no mesh"):
        livetrack.Tracker(model, mesh=True)


def test_a_trained_model_of_version_2_finds_its_object(old):
    *training, (image, truth) = kites(9, seed=0)
    old(
        "train",
        data.write_annotated(old.folder / "kites", training),
        "--every",
        2,
        "--out",
        "kite.npz",
    )
    assert np.load(old.folder / "kite.npz")["version"] == 2
    (kite,) = livetrack.detect(image, model=old.folder / "kite.npz", dense=True)
    assert np.abs(shape_of(kite) - truth).mean() < 0.15 * truth.std()


def test_a_trained_face_of_version_2_gains_a_head(old, demo_frames):
    pictures = [(frame, shape_of(livetrack.detect(frame)[0])) for frame in demo_frames[::30]]
    old("train", data.write_annotated(old.folder / "me", pictures), "--keep-odd", "--out", "me.npz")
    assert_a_whole_face(old.folder / "me.npz", demo_frames)


def test_old_keys_admit_their_client(old, spawn, endpoint):
    old("keys", "secrets", "wall")
    spawn("livetrack", "run", "demo", "--keys", old.folder / "secrets", "--bind", endpoint)
    results = livetrack.subscribe(endpoint, timeout=30, key=old.folder / "secrets" / "wall.key")
    assert first(results, lambda result: result.faces)


def test_tables_and_analyses_keep_every_array_and_column(old, demo_frames, tmp_path):
    video = write_video(tmp_path / "v.mp4", demo_frames[30:110])
    for run, folder in ((old, old.folder), (command, tmp_path)):
        run("track", video, "--out", folder / "t.npz", "--out", folder / "t.csv")
        run("analyze", video, "--out", folder / "a")
    for name in ("t.npz", "a/analysis.npz"):
        before, now = np.load(old.folder / name), np.load(tmp_path / name)
        assert before["version"] == now["version"] == 1
        assert all(before[key].ndim == now[key].ndim for key in before)
    before, now = ((f / "t.csv").read_text().partition("\n")[0] for f in (old.folder, tmp_path))
    assert now.startswith(before + ",")
