"""Pose, signals and the built-in events."""

from dataclasses import astuple

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import livetrack
from livetrack.behaviour.movements import Movements
from livetrack.behaviour.pose import Lens
from livetrack.capture.demo import Puppet
from livetrack.config import DEFAULTS
from livetrack.outputs.rotation import xyz_radians
from livetrack.shape.similarity import Reference, as_complex
from tests.support import clip, follow, needs_data, shapes
from tools import data
from tools.benchmark.signals import TURNING


def rotation(yaw, pitch, roll):
    return Rotation.from_euler("YXZ", [-yaw, -pitch, -roll], degrees=True)


def poses(tracked):
    return np.array([astuple(faces[0].pose) for faces in tracked])


def signal(tracked, name):
    return np.array([faces[0].signals[name] for faces in tracked], float)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("in_3d", [True, False])
def test_a_known_pose_is_recovered_through_a_real_lens(model, seed, in_3d):
    rng, head = np.random.default_rng(seed), model.head
    angles, place = (
        rng.uniform(-1, 1, 3) * ((90, 40, 170) if in_3d else (35, 20, 40)),
        rng.uniform((-40, -30, 130), (40, 30, 160)),
    )
    points = rotation(*angles).apply(head.shape) + place
    focal = 320 / np.tan(np.radians(25))
    seen = 319.5 + 239.5j + focal * as_complex(points[:, :2]) / points[:, 2]
    similarity = Reference(as_complex(head.shape[:, :2])).onto(seen)
    # A detector sees depth along its own line of sight.
    depths = (points - place) @ place / np.linalg.norm(place) * focal / place[2]
    fit = head.fit(similarity.undo(seen), depths / abs(similarity.linear) if in_3d else None)
    pose = astuple(Lens((640, 480), 50).look(fit, similarity)[0])
    np.testing.assert_allclose(pose[:3], angles, atol=2.5)
    np.testing.assert_allclose(pose[3:], place, rtol=0.09, atol=0.5)


@pytest.mark.parametrize("seed", range(5))
def test_openfaces_angles_are_the_same_rotation(seed):
    angles = np.random.default_rng(seed).uniform(-70, 70, 3)
    converted = xyz_radians(dict(zip(("yaw", "pitch", "roll"), angles, strict=True)))
    np.testing.assert_allclose(converted, rotation(*angles).as_euler("XYZ"), atol=1e-9)


@needs_data
def test_every_sign_on_a_real_clip():
    """Each is judged by the landmarks alone. The person's own left is the picture's right."""
    tracked = follow(clip("desk.mp4", 1000)[470:])
    yaw, pitch, roll, x, y, z = poses(tracked).T
    shape = shapes(tracked)
    across = shape[:, 45] - shape[:, 36]
    nose = (shape[:, 30] - shape[:, [1, 15]].mean(axis=1)) / across
    ears = shape[:, [1, 15]].mean(axis=1)
    for value, evidence in (
        (yaw, nose.real),
        (pitch, -nose.imag),
        (roll, -np.angle(across)),
        (x, ears.real),
        (y, ears.imag),
    ):
        assert np.corrcoef(value, evidence)[0, 1] > 0.7
    assert 35 < np.median(z) < 70


def test_a_narrower_lens_means_further_away(portrait):
    wide, narrow = (follow([portrait], fov=fov)[0][0].pose.z for fov in (90, 53.13))
    assert narrow / wide == pytest.approx(2, abs=0.01)
    assert livetrack.detect(portrait, fov=90)[0].pose.z == pytest.approx(wide, rel=0.03)
    with pytest.raises(ValueError, match="fov"):
        livetrack.Tracker(fov=0)


@pytest.mark.parametrize(
    ("part", "name"), [("smile", "smile"), ("jaw", "mouth_open"), ("brows", "brow_left")]
)
def test_an_expression_raises_its_own_signal_and_leaves_the_pose(part, name):
    puppet, levels = Puppet(), np.r_[np.zeros(30), np.linspace(0, 1, 10), np.ones(15)]
    tracked = follow(puppet.pose(**{part: level}) for level in levels)
    assert np.ptp(poses(tracked)[25:, :3], axis=0).max() < 1
    raised = {key for key, value in tracked[-1][0].signals.items() if value > 0.25}
    assert raised - {"brow_right"} == {name}
    assert signal(tracked, name)[:30].max() < 0.05


@needs_data
def test_signals_keep_low_while_only_the_head_turns():
    tracked = follow(clip("head-turns.avi", TURNING.stop))[TURNING]
    assert np.ptp(poses(tracked)[:, :2], axis=0).min() > 40
    assert max(np.nanmax(signal(tracked, name)) for name in tracked[0][0].signals) < 0.25


@needs_data
def test_a_covered_eye_is_nil_and_no_blink():
    frames = [clip("smile.mp4", 1)[0].copy() for _ in range(60)]
    x, y = livetrack.detect(frames[0])[0].landmarks[42:48].mean(axis=0).astype(int)
    for frame in frames[30:45]:
        frame[y - 45 : y + 45, x - 45 : x + 70] = 40
    tracker = livetrack.Tracker()
    results = [tracker.update(frame, n / 30) for n, frame in enumerate(frames)]
    signals = results[40].faces[0].signals
    assert (signals["blink_left"], signals["blink_right"] < 0.3) == (None, True)
    assert not [e for r in results for e in r.events if e.name.startswith(("blink", "wink"))]


@needs_data
def test_real_blinks_nods_and_shakes_are_events():
    # These frame numbers hold at the clip's stored width, which is 7% more than a player shows.
    tracker, stored = livetrack.Tracker(), cv2.VideoCapture(str(data.CLIPS / "lips.mp4"))
    events = [
        (e.name, n) for n in range(587) for e in tracker.update(stored.read()[1], n / 25).events
    ]

    def frames_of(name):
        return [number for each, number in events if each == name]

    np.testing.assert_allclose(frames_of("blink")[:4], [17, 48, 144, 197], atol=3)
    np.testing.assert_allclose(frames_of("nod"), [404, 450, 578], atol=10)
    assert 2 <= len(frames_of("shake")) == sum(200 < n < 360 for n in frames_of("shake"))


def pulse(seconds, height=1.0):
    return (
        height
        * np.r_[np.zeros(15), np.sin(np.linspace(0, np.pi, round(30 * seconds))), np.zeros(15)]
    )


@pytest.mark.parametrize(
    ("courses", "expected"),
    [
        ({"left": pulse(0.25), "right": pulse(0.25)}, ["blink"]),
        ({"left": pulse(0.7), "right": pulse(0.7, 0.3)}, ["wink_left"]),
        ({"right": pulse(0.7)}, ["wink_right"]),
        ({"left": pulse(5), "right": pulse(5)}, ["eyes_closed"]),
        ({"left": pulse(0.9, 0.6), "right": pulse(0.9, 0.6)}, []),
        ({"pitch": pulse(0.6, -10)}, ["nod"]),
        ({"pitch": pulse(4, -10)}, []),
        ({"pitch": pulse(0.6, -3)}, []),
        ({"yaw": pulse(0.6, 20)}, []),
        ({"yaw": np.r_[pulse(0.4, 10)[:-15], pulse(0.4, -10)[15:]]}, ["shake"]),
    ],
)
def test_what_counts_as_a_movement(courses, expected):
    movements, names = Movements(DEFAULTS), []
    for number, values in enumerate(zip(*courses.values(), strict=True)):
        now = dict.fromkeys(("left", "right", "yaw", "pitch"), 0.0) | dict(
            zip(courses, values, strict=True)
        )
        pose = livetrack.Pose(now["yaw"], now["pitch"], 0, 0, 0, 50)
        names += movements.update(pose, now["left"], now["right"], number / 30)
    assert names == expected
