"""One face under what rooms and cameras do. The truth is the same clip, tracked as filmed."""

import cv2
import numpy as np
import pytest

import livetrack
from livetrack.shape import ibug
from livetrack.shape.similarity import Similarity
from tests.support import (
    clip,
    follow,
    ids,
    inner_error,
    moved,
    needs_data,
    placing,
    shape_of,
    shapes,
)
from tools import data
from tools.benchmark.expression import lip_gap

pytestmark = needs_data


@pytest.fixture(scope="module")
def frames():
    return clip("head-turns.avi", 90)


@pytest.fixture(scope="module")
def truth(frames):
    return shapes(follow(frames))


def assert_held(frames, truth, error=3.0):
    tracked = follow(frames)
    assert set(ids(tracked)) == {(1,)}
    errors = inner_error(shapes(tracked), truth)
    assert errors.mean() < error
    assert errors.max() < 10
    return tracked


def assert_held_through(moves, frames, truth, **options):
    shown = [moved(frame, move) for frame, move in zip(frames, moves, strict=True)]
    there = np.array([move.apply(shape) for move, shape in zip(moves, truth, strict=True)])
    return assert_held(shown, there, **options), there


@pytest.mark.parametrize(
    "name",
    [
        "head-turns.avi",
        "looking-around.mp4",
        "phone-upright.mp4",
        "lighting.wmv",
        "sign-bird.mkv",
        "sign-eat.mkv",
        "hand-over-face.mp4",
    ],
)
def test_a_real_clip_is_one_person_throughout(name):
    tracker = livetrack.Tracker()
    assert set(
        ids(tracker.update(*timed).faces for timed in livetrack.frames(data.CLIPS / name))
    ) == {(1,)}


def test_a_profile_is_followed_as_it_turns_to_the_camera():
    # The seated man starts about 70 degrees to his right, so his nose is beyond both eyes.
    tracked = follow([frame[120:400, 260:520] for frame in clip("four-faces.avi", 60)])
    assert set(ids(tracked[5:])) == {(1,)}
    start, end = shapes(tracked[5:])[[0, -1]].real
    assert start[30] < start[39] < start[42]
    assert end[39] < end[30] < end[42]


@pytest.mark.parametrize("eyes", [30, 60, 200, 400])
def test_near_and_far(frames, truth, eyes):
    at = 320 + (240 if eyes < 400 else 300) * 1j
    assert_held_through([placing(shape, eyes, at) for shape in truth], frames, truth, error=3.5)


@pytest.mark.parametrize("start", [-45, 45])
def test_found_at_a_roll_of_45_degrees_and_followed_to_the_other_side(frames, truth, start):
    moves = [placing(truth[0], 90, roll=roll) for roll in np.linspace(start, -start, len(frames))]
    assert_held_through(moves, frames, truth)


def test_fast_movement_with_blur(frames, truth):
    def move(time):
        return placing(truth[0], 80, 320 + 240j + 130 * np.sin(0.3 * time), 15 * np.sin(0.2 * time))

    exposure = np.linspace(-0.25, 0.25, 9)
    blurred = [
        np.uint8(np.mean([moved(f, move(n + d)) for d in exposure], axis=0))
        for n, f in enumerate(frames[:45])
    ]
    assert_held(
        blurred, np.array([move(n).apply(shape) for n, shape in enumerate(truth[:45])]), error=4.5
    )


@pytest.mark.parametrize("edge", [240j, 639 + 240j, 320 + 479j])
def test_half_out_of_the_frame(frames, truth, edge):
    places = 320 + 240j + (edge - 320 - 240j) * np.minimum(np.arange(len(frames)) / 45, 1)
    moves = [placing(shape, 90, at) for shape, at in zip(truth, places, strict=True)]
    tracked = follow([moved(frame, move) for frame, move in zip(frames, moves, strict=True)])
    assert set(ids(tracked)) == {(1,)}
    face, there = tracked[-1][0], moves[-1].apply(truth[-1])
    depth = np.min([there.real, 639 - there.real, 479 - there.imag], axis=0)
    assert face.visible[depth < -10].max() < 0.5
    assert face.visible[depth > 20].mean() > 0.8
    assert np.abs(shape_of(face) - there)[depth > 10].mean() < 0.05 * 90


def dim(frame, number, shape):
    return 0.12 * frame + np.random.default_rng(number).normal(0, 2, frame.shape)


def backlit(frame, number, shape):
    y, x = np.mgrid[:480, :640]
    outside = np.clip(
        abs((x - shape.mean().real) + 0.75j * (y - shape.mean().imag)) / shape.std() - 1.5, 0, 0.2
    )
    return frame * (0.2 + 12 * outside[..., None])


def one_sided(frame, number, shape):
    return frame * (0.68 + 0.55 * np.tanh((np.arange(640) - shape.mean().real) / 15))[:, None]


def flickering(frame, number, shape):
    return frame * (0.75 + 0.3 * np.sin(2.1 * number + np.arange(480) / 50))[:, None, None]


def infrared(frame, number, shape):
    return 255 * (frame[..., 2] / 255) ** 0.6


@pytest.mark.parametrize("light", [dim, backlit, one_sided, flickering, infrared])
def test_light(frames, truth, light):
    lit = [np.uint8(np.clip(light(f, n, truth[n]), 0, 255)) for n, f in enumerate(frames)]
    assert_held(lit, truth, error=3.5)


@pytest.mark.parametrize("shut_eye", [0, 1])
def test_a_wink_closes_one_eye_only(shut_eye):
    # Half of a real blink: the other side of the picture keeps its first frame.
    frames = clip("lips.mp4", 16)
    bridge = livetrack.detect(frames[0])[0].landmarks[27, 0]
    moving = (np.arange(frames[0].shape[1]) > bridge) == shut_eye
    found = shapes(follow(np.where(moving[:, None], frame, frames[0]) for frame in frames))
    gaps = np.abs(found[:, ibug.UPPER_LIDS] - found[:, ibug.LOWER_LIDS]).reshape(-1, 2, 2).mean(2)
    opening = gaps[13] / gaps[0]
    assert opening[shut_eye] < 0.45
    assert opening[1 - shut_eye] > 0.75


@pytest.mark.parametrize("thing", ["mug", "hand"])
def test_only_the_covered_points_are_hidden_and_the_cover_is_not_learned(thing):
    frames = clip("desk.mp4", 130)
    clean = follow(frames)
    truth = shapes(clean)
    eyes = data.eye_distance(truth[40])
    if thing == "mug":
        shading = np.cos((np.arange(100) - 45) / 22).clip(0.2)[:, None] * (225, 205, 190)
        cover = np.uint8(np.tile(shading, (100, 1, 1)))
        mask = cv2.rectangle(np.zeros((100, 100), np.uint8), (30, 38), (70, 90), 1, -1)
    else:
        cover = clip("hand-over-face.mp4", 170)[168][225:360, 370:505]
        cover = cv2.resize(cover, (100, 100))
        mask = cv2.ellipse(np.zeros((100, 100), np.uint8), ((50, 68), (46, 66), 0), 1, -1)
    shown = list(frames)
    for number in range(40, 100):
        move = Similarity(eyes / 40, truth[number, 62] - eyes / 40 * (50 + 50j))
        over = moved(mask, move, (400, 300))[..., None]
        shown[number] = np.where(over, moved(cover, move, (400, 300)), frames[number])
    tracked = follow(shown)
    assert set(ids(tracked)) == {(1,)}

    visible = np.mean([faces[0].visible for faces in tracked[43:100]], axis=0)
    errors = 100 * np.abs(shapes(tracked) - truth)[43:100].mean(axis=0) / eyes
    assert visible[48:].mean() < 0.3
    assert visible[17:29].min() > 0.8 < visible[36:48].min()
    assert errors[36:48].mean() < 2.5
    assert errors[48:].mean() < 8
    after = [
        np.linalg.norm(tracked[n][0].slow["mouth"] - clean[n][0].slow["mouth"])
        for n in range(108, 130)
    ]
    assert np.mean(after) < 1.5


def test_the_slow_features_follow_the_mouths_opening():
    tracked = follow(clip("mouth-open.mp4"))[60:]
    design = np.array([(*faces[0].slow["mouth"], 1) for faces in tracked])
    gap = lip_gap(shapes(tracked))
    assert np.linalg.lstsq(design, gap)[1][0] < 0.1 * len(gap) * gap.var()


def test_confidence_falls_as_the_error_rises():
    rng, pairs = np.random.default_rng(0), []
    for path in data.pictures("300w/train", held_out=True):
        truth = data.annotation(path)
        image = cv2.GaussianBlur(data.read(path), (0, 0), rng.uniform(0.01, 0.2) * truth.std())
        box = (truth.real.min(), truth.imag.min(), truth.real.max(), truth.imag.max())
        (face,) = livetrack.detect(image, box)
        pairs.append((face.confidence, data.error(shape_of(face), truth)))
    low, middle, high = (np.mean(third, axis=0)[1] for third in np.array_split(sorted(pairs), 3))
    assert low > middle > high
    assert low > 1.5 * high
