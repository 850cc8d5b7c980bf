"""What users stored with a release still opens. That release's own commit writes the files."""

import io
import json
import os
import subprocess
import sys
import tarfile
from dataclasses import astuple

import cv2
import numpy as np
import pytest

import livetrack
from livetrack.detector.model import point_names
from tests.kites import kites
from tests.support import command, first, follow, inner_error, needs, shape_of, write_video
from tools import data

RELEASES = {"0.2.0": "ad90a40", "0.3.0": "4bafed9"}
pytestmark = [
    needs("git"),
    pytest.mark.skipif(not (data.ROOT / ".git").exists(), reason="needs a git checkout"),
]


def released(version, folder):
    """Runs that release's command, in the folder that holds it."""
    words = ["git", "archive", RELEASES[version], "livetrack"]
    archive = subprocess.check_output(words, cwd=data.ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")

    def run(*words):
        words = [sys.executable, "-m", "livetrack", *map(str, words)]
        env = os.environ | {"PYTHONPATH": str(folder)}
        return subprocess.check_output(words, cwd=folder, env=env)

    run.folder = folder
    return run


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    return released("0.2.0", tmp_path_factory.mktemp("release"))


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


def test_a_trained_model_of_version_3_gives_what_it_gave(tmp_path):
    *training, (image, _) = kites(7, seed=0)
    image[40:70, 95:125] = 20  # so that its confidence is not simply the highest
    cv2.imwrite(str(tmp_path / "one.png"), image)
    run = released("0.3.0", tmp_path)
    run("train", data.write_annotated(tmp_path / "kites", training), "--every", 2, "--out", "k.npz")
    assert np.load(tmp_path / "k.npz")["version"] == 3
    (then,) = json.loads(run("detect", "one.png", "--model", "k.npz"))["faces"]
    (now,) = livetrack.detect(image, model=tmp_path / "k.npz")
    for field in ("landmarks", "visible", "confidence"):
        np.testing.assert_allclose(getattr(now, field), then[field], atol=0.006)
    assert point_names(tmp_path / "k.npz") == ["0", "2", "4", "6", "8", "10"]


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
