import subprocess
import sys

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import livetrack
from livetrack.config import DEFAULTS, TrackerConfig
from tests.support import follow, ids, inner_error, pasted, shape_of, shapes
from tools.benchmark import paths
from tools.benchmark.steadiness import track_with


@pytest.fixture(scope="module")
def demo(demo_frames):
    return follow(demo_frames)


def test_the_portraits_eyes_and_mouth_are_found_where_they_are(portrait):
    (face,) = livetrack.detect(portrait)
    assert (face.landmarks.shape, face.landmarks.dtype) == ((68, 2), np.float32)
    found = [
        face.landmarks[part].mean(axis=0) for part in (np.s_[36:42], np.s_[42:48], np.s_[60:68])
    ]
    np.testing.assert_allclose(found, [(277, 191), (359, 188), (320, 277)], atol=5)
    assert face.confidence > 0.8


def test_a_box_skips_the_finder(portrait):
    truth = shape_of(livetrack.detect(portrait)[0])
    assert (
        inner_error(shape_of(livetrack.detect(portrait, box=(215, 120, 420, 350))[0]), truth) < 1.5
    )
    assert livetrack.detect(portrait, box=(0, 0, 100, 100))[0].confidence < 0.1


@pytest.mark.parametrize("box", [(1, 2, 3), (9, 9, 1, 1), (0, 0, np.nan, 9), (900, 0, 990, 90)])
def test_a_bad_box_is_refused(portrait, box):
    with pytest.raises(ValueError, match="box"):
        livetrack.detect(portrait, box=box)


def test_the_demo_is_one_face_throughout(demo):
    assert set(ids(demo)) == {(1,)}


def test_slow_features_are_near_zero_at_rest_and_follow_their_own_region(demo):
    def size(seconds, region):
        return np.linalg.norm(demo[round(30 * seconds)][0].slow[region])

    lengths = {region: len(values) for region, values in demo[0][0].slow.items()}
    assert lengths == {"face": 6, "mouth": 4, "eyes": 4, "brows": 4}
    assert max(size(0.2, region) for region in lengths) < 1
    assert min(size(2.5, "mouth"), size(5.3, "mouth")) > 4 * max(
        size(1.2, "mouth"), size(9.6, "mouth")
    )
    assert max(size(5.3, "eyes"), size(7.9, "mouth")) < 1
    assert size(2.5, "brows") < 0.4 * size(2.5, "mouth")


def test_the_mouths_first_slots_are_opening_and_smiling(demo):
    assert [demo[round(30 * seconds)][0].slow["mouth"].argmax() for seconds in (5.3, 2.5)] == [0, 1]


def test_a_slot_keeps_its_meaning_and_sign(demo_frames):
    mouth = np.array([faces[0].slow["mouth"] for faces in follow(demo_frames[:189] * 3)])
    _, second, third = mouth.reshape(3, 189, 4)
    assert np.linalg.norm(second - third) < 0.2 * np.linalg.norm(third)


@pytest.mark.parametrize("path", paths.PATHS)
def test_arca_is_steadier_than_the_detector_alone(portrait, path):
    moves = paths.motions(paths.PATHS[path])
    frames = paths.film(portrait, shape_of(livetrack.detect(portrait)[0]), moves)
    timed = [(frame, number / 30) for number, frame in enumerate(frames)]
    alone, arca = (
        paths.wobble(track_with(config, timed), moves)
        for config in (TrackerConfig(drift=9), DEFAULTS)
    )
    assert arca < 0.7 * alone


def test_the_same_frames_give_the_same_results_in_any_layout(demo_frames, demo):
    def awkward(frame):
        view = np.ascontiguousarray(frame[:, ::-1, ::-1])[:, ::-1, ::-1]
        view.flags.writeable = False
        return view

    np.testing.assert_array_equal(shapes(follow(map(awkward, demo_frames[:20]))), shapes(demo[:20]))


def test_results_share_no_buffer_with_the_tracker(demo_frames, demo):
    tracker = livetrack.Tracker()
    for number, frame in enumerate(demo_frames[:60]):
        (face,) = tracker.update(frame, number / 30).faces
        np.testing.assert_array_equal(face.slow["face"], demo[number][0].slow["face"])
        for array in (face.landmarks, face.visible, *face.slow.values(), *face.slowness.values()):
            array[:] = np.nan


@pytest.mark.parametrize(
    ("t", "width", "face_id"),
    [(5.0, 640, 1), (7, 640, 1), (4, 640, 2), (60, 640, 2), (5.1, 600, 2)],
)
def test_a_backward_time_a_gap_or_a_new_size_starts_afresh(portrait, t, width, face_id):
    tracker = livetrack.Tracker()
    tracker.update(portrait, 5.0)
    assert [face.id for face in tracker.update(portrait[:, :width], t).faces] == [face_id]


def test_a_repeated_time_and_a_frozen_picture_give_finite_features(portrait):
    tracker = livetrack.Tracker()
    for number in range(120):
        (face,) = tracker.update(portrait, number // 2 / 30).faces
    assert np.abs(np.concatenate(list(face.slow.values()))).max() < 0.3
    assert np.isfinite(np.concatenate(list(face.slowness.values()))).all()


@pytest.mark.parametrize(
    "size", [(480, 640, 3), (1, 1), (3, 900, 3), (19, 23), (50, 41, 4), (2160, 3840)]
)
def test_black_white_and_noise_hold_no_face(size):
    noise = np.random.default_rng(0).integers(0, 256, size, np.uint8)
    frames = [noise * 0, noise * 0 + 255, noise]
    assert not any(follow(frames * 3))
    assert not any(map(livetrack.detect, frames))


def test_two_faces_come_largest_first_and_keep_their_ids(portrait, demo):
    scene = np.full((480, 640, 3), 120, np.uint8)
    for eyes, at in ((50, 120 + 200j), (90, 430 + 260j)):
        scene = pasted(scene, portrait, shape_of(demo[0][0]), eyes, at)
    assert [round(shape_of(face).mean().real, -1) for face in livetrack.detect(scene)] == [430, 120]
    assert set(ids(follow([scene] * 20, max_faces=3))) == {(1, 2)}
    assert shapes(follow([scene] * 20)).mean().real == pytest.approx(430, abs=3)


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (None, "NoneType"),
        (np.zeros((9, 9, 3)), "float64"),
        (np.zeros((3, 9, 9), np.uint8), r"\(3, 9, 9\)"),
        (np.zeros((0, 9), np.uint8), r"\(0, 9\)"),
    ],
)
def test_a_wrong_frame_is_named(frame, cause):
    for call in (livetrack.Tracker().update, livetrack.detect):
        with pytest.raises((TypeError, ValueError), match=f"expected a uint8 array.*{cause}"):
            call(frame)


def test_the_programs_blas_threads_are_left_as_they_were(portrait):
    with threadpool_limits(2):
        before = threadpool_info()
        livetrack.Tracker().update(portrait)
        assert threadpool_info() == before


def test_a_tracker_starts_no_thread_not_even_for_telemetry():
    program = """
import os; os.environ.pop("ORT_DISABLE_TELEMETRY", None)
import itertools, cv2, psutil, scipy.linalg, livetrack
frames = list(itertools.islice(livetrack.frames("demo"), 30))
before = psutil.Process().num_threads()
tracker = livetrack.Tracker()
assert all(tracker.update(*frame).faces for frame in frames)
print(psutil.Process().num_threads() - before)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "0\n"
