"""From annotated pictures to a live stream, with a made-up object and with real hands."""

import json
import re

import cv2
import numpy as np
import pytest

import livetrack
from livetrack.detector.klda import rbf
from livetrack.detector.model import point_names
from livetrack.shape.similarity import as_complex, as_points
from livetrack.training.discriminants import fit_discriminants, separation
from tests.exports import POINTS, lines, xy
from tests.kites import kite, kites
from tests.support import (
    command,
    first,
    follow,
    ids,
    needs_data,
    shape_of,
    shapes,
    spoilt_copies,
    write_video,
)
from tools import data
from tools.benchmark.new_hands import on_ground
from tools.morph import morph


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = data.write_annotated(tmp_path_factory.mktemp("set") / "kite", kites(12, seed=0))
    for file in folder.glob("*.pts"):
        file.unlink()
    rows = [[f"{n}.png", *xy(shape)] for n, (_, shape) in enumerate(kites(12, seed=0))]
    header = ["file", *(f"{name}_{axis}" for name in POINTS for axis in "xy")]
    (folder / "points.csv").write_text(lines([header, *rows]), encoding="utf-8")
    done = command("train", folder, "--out", folder.parent / "modèle.npz")
    assert done.returncode == 0, done.stderr
    return folder.parent / "modèle.npz", done


@pytest.fixture(scope="module")
def flight():
    """Its wing is at rest for a second, and then beats."""
    return [
        kite(
            150 + 120j + n,
            1.5 * np.exp(0.004j * n),
            np.sin(max(n - 30, 0) / 10),
            (320, 240),
            seed=n,
        )
        for n in range(90)
    ]


def test_train_reports_its_progress_its_error_and_its_worst_pictures(trained):
    model, done = trained
    assert "training" in done.stderr
    assert "'kite' on 12 objects with 12 points" in done.stdout
    assert float(re.search(r"in 12 of 12 pictures; expect an error of (\S+)", done.stdout)[1]) < 1
    assert cv2.imdecode(np.fromfile(model.with_suffix(".worst.png"), "u1"), 1).shape == (
        960,
        1280,
        3,
    )


def test_the_model_keeps_the_names_of_its_points(trained):
    assert point_names(trained[0]) == np.load(trained[0])["point_names"].tolist() == POINTS
    assert "in order: 'nose', 'neck', 'Shoulder'," in trained[1].stdout
    assert point_names()[::67] == ["0", "67"]


def test_it_is_found_on_a_ground_that_is_lighter_than_itself(trained):
    image, truth = kite(ground=245)  # every ground in its pictures was darker
    (found,) = livetrack.detect(image, model=trained[0])
    assert np.abs(shape_of(found) - truth).mean() < 1


def test_confidence_falls_when_a_part_is_out_of_its_reach(trained):
    (usual,), (image, truth) = livetrack.detect(kite()[0], model=trained[0]), kite(wing=-4)
    (odd,) = livetrack.detect(image, model=trained[0])
    assert np.abs(shape_of(odd) - truth).max() > 5
    assert odd.confidence < 0.85 < 0.98 < usual.confidence


def test_it_finds_unseen_objects_and_nothing_else(trained, portrait):
    for image, truth in kites(6, seed=5):
        (found,) = livetrack.detect(image, model=trained[0])
        assert np.abs(shape_of(found) - truth).mean() < 0.6
        assert (found.pose, found.signals) == (None, {})
    assert livetrack.detect(portrait, model=trained[0]) == []


def test_a_covered_point_is_marked_and_placed(trained):
    image, truth = kite()
    image[48:72, 104:130] = 20
    (found,) = livetrack.detect(image, model=trained[0])
    assert (found.visible[0] < 0.5, found.visible[8] > 0.9) == (True, True)
    assert abs(shape_of(found)[0] - truth[0]) < 3


def test_it_is_tracked_lost_and_found_again_with_its_own_slow_features(trained, flight):
    frames = [image for image, _ in flight]
    frames[70:75] = [np.full_like(frames[0], 90)] * 5
    tracked = follow(frames, model=trained[0])
    assert set(ids(tracked[:70] + tracked[78:])) == {(1,)}
    assert not any(tracked[70:75])
    assert np.abs(shapes(tracked[:70]) - [shape for _, shape in flight[:70]]).mean() < 0.8
    assert list(tracked[0][0].slow) == list(tracked[0][0].phase) == ["kite"]
    sizes = [np.linalg.norm(faces[0].slow["kite"]) for faces in tracked[:70]]
    assert max(sizes[:30]) < 1 < 3 < sizes[46]


def test_every_command_takes_the_model(trained, flight, tmp_path, spawn, endpoint):
    frames = [cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) for image, _ in flight]
    video, model = write_video(tmp_path / "flight.mp4", frames), ("--model", trained[0])
    cv2.imwrite(str(tmp_path / "one.png"), frames[0])
    for words in (
        ("detect", "one.png", "--draw", "."),
        ("teach", "beat", video, "--start", "0.5"),
        ("track", video, "--out", "flight.jsonl", "--gestures", "gestures.npz"),
        ("analyze", video),
    ):
        done = command(*words, *model, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
    last = json.loads((tmp_path / "flight.jsonl").read_text().splitlines()[-1])["faces"][0]
    assert (len(last["landmarks"]), "pose" in last, "signals" in last) == (12, False, False)
    assert np.load(tmp_path / "flight-analysis" / "analysis.npz")["kite"].shape == (90, 4)
    results = livetrack.subscribe(endpoint, timeout=30)
    spawn("livetrack", "run", video, "--bind", endpoint, *model)
    assert first(results, lambda result: result.faces).faces[0].slow["kite"].shape == (6,)


def test_densify_fills_in_hidden_points(trained):
    truth = kite(300 + 90j, 3j, wing=0.7)[1]
    given = as_points(np.where(np.arange(12) % 2, np.nan, truth))
    dense = as_complex(livetrack.densify(given, trained[0]))
    np.testing.assert_allclose(dense[::2], truth[::2], atol=1e-4)
    assert np.abs(dense - truth).max() < 0.5
    with pytest.raises(livetrack.ModelError, match="--every 2"):
        livetrack.detect(kite()[0], model=trained[0], dense=True)
    with pytest.raises(ValueError, match=r"\(12, 2\), not \(5, 2\)"):
        livetrack.densify(given[:5], trained[0])


def test_a_model_that_detects_half_the_points_infers_the_rest(trained, tmp_path):
    folder, (image, truth) = trained[0].with_name("kite"), kites(1, seed=7)[0]
    assert command("train", folder, "--out", tmp_path / "m.npz", "--every", 2).returncode == 0
    assert [point_names(tmp_path / "m.npz", dense) for dense in (0, 1)] == [POINTS[::2], POINTS]
    cv2.imwrite(str(tmp_path / "one.png"), image)
    for flags, expected in (((), truth[::2]), (("--dense",), truth)):
        line = command("detect", "one.png", "--model", "m.npz", *flags, cwd=tmp_path).stdout
        found = as_complex(np.array(json.loads(line)["faces"][0]["landmarks"]))
        assert np.abs(found - expected).mean() < 0.7


def test_the_shipped_model_densifies_a_face(portrait):
    (face,), (dense,) = livetrack.detect(portrait), livetrack.detect(portrait, dense=True)
    assert (dense.landmarks.shape, dense.visible.shape) == ((536, 2), (536,))
    np.testing.assert_allclose(livetrack.densify(face.landmarks), dense.landmarks, atol=0.01)
    assert data.error(shape_of(dense)[:68], shape_of(face)) == 0
    # Vertex 1 of the mesh is the tip of the nose.
    assert abs(shape_of(dense)[68 + 1] - shape_of(face)[30]) < 0.1 * data.eye_distance(
        shape_of(face)
    )


def test_train_refuses_before_it_starts(trained, tmp_path):
    folder = trained[0].with_name("kite")
    for words, cause in (
        (("--out", trained[0]), "exists"),
        (("--out", folder / "0.png", "--overwrite"), "is an input"),
        (("--out", tmp_path / "absent" / "m.npz"), "cannot write"),
        (("--out", tmp_path / "m.npz", "--name", "=1+1"), "cannot name"),
        (("--out", tmp_path / "m.npz", "--every", "6"), "2 of the 12 points"),
    ):
        done = command("train", folder, *words)
        assert (done.returncode, cause in done.stderr, "training" in done.stderr) == (
            1,
            True,
            False,
        )


def test_a_trained_model_with_a_spoilt_part_works_or_is_refused(trained, tmp_path):
    keys, refused = ["wide_centres", "search_members", "finder_framing", "detected"], []
    keys += ["error_weights", "point_names"]
    for path in spoilt_copies(trained[0], tmp_path, keys):
        try:
            livetrack.Tracker(path).update(kite()[0])
        except livetrack.ModelError:
            refused.append(path.stem)
    assert {f"{key}-empty" for key in keys} <= set(refused)


@pytest.mark.parametrize("seed", range(3))
def test_klda_separates_classes_that_no_plane_can(seed):
    rng = np.random.default_rng(seed)
    inner, outer = (
        np.float32(size) * rng.normal(size=(2, 400, 80)).astype("f4") for size in (1, 1.6)
    )
    fitted = fit_discriminants(np.eye(80), [(inner[0], outer[0])], rng)
    assert (fitted.log_ratios(inner[1:]) > 0).mean() > 0.95
    assert (fitted.log_ratios(outer[1:]) < 0).mean() > 0.95


def test_the_criterion_prefers_a_kernel_that_is_neither_flat_nor_narrow():
    samples = np.random.default_rng(0).normal(size=(120, 5)) + np.repeat([0, 2], 60)[:, None]
    scores = [separation(rbf(scale * samples, scale * samples), 60) for scale in (0.01, 0.2, 5)]
    assert np.argmax(scores) == 1


@pytest.fixture(scope="module")
def hand_model(tmp_path_factory):
    """Of the first two people's hands."""
    folder = data.write_annotated(tmp_path_factory.mktemp("hand"), data.annotated("hands")[:20])
    assert command("train", folder, "--out", folder / "hand.npz").returncode == 0
    return folder / "hand.npz"


@needs_data
def test_a_new_hand_is_placed_well_or_with_doubt(hand_model):
    sure = 0
    for image, truth in data.annotated("hands")[20:]:
        (hand,) = livetrack.detect(image, model=hand_model)
        if hand.confidence > 0.9:
            sure += 1
            assert np.abs(shape_of(hand) - truth).mean() < 10  # a wrong finger makes it 16 or more
    assert sure >= 8


@needs_data
def test_a_new_hand_is_found_on_other_grounds(hand_model):
    errors, rooms = [], data.pictures("no-faces", held_out=True)
    for (image, truth), room in zip(data.annotated("hands")[20:26], rooms, strict=False):
        for ground in (np.full_like(image, 30), np.full_like(image, 230), data.read(room)):
            found = livetrack.detect(on_ground(image, ground), model=hand_model)
            errors.append(np.abs(shape_of(found[0]) - truth).mean() if found else np.inf)
    assert (np.array(errors) < 12).sum() >= 14


@needs_data
def test_a_hand_that_was_kept_out_of_training_is_tracked(hand_model):
    hands = data.annotated("hands")
    frames, truths = zip(*morph(hands[20:24], frames_each=20), strict=True)
    tracked = follow(frames, model=hand_model)
    assert np.abs(shapes(tracked) - truths).mean(axis=1).max() < 0.08 * truths[0].std()


def test_three_points_are_enough_but_not_on_one_line(tmp_path):
    pictures = kites(6, seed=0)
    for name, choose, expected in (
        ("line", lambda shape: np.linspace(shape[0], shape[8], 5), "lie on one line"),
        ("corners", lambda shape: shape[[0, 4, 8]], "trained 'corners'"),
    ):
        folder = data.write_annotated(tmp_path / name, [(i, choose(s)) for i, s in pictures])
        done = command("train", folder, "--out", tmp_path / "m.npz")
        assert expected in done.stdout + done.stderr
    assert set(ids(follow([kite()[0]] * 40, model=tmp_path / "m.npz"))) == {(1,)}
