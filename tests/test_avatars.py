"""The avatar formats. What each real frame shows was read from the picture (model-labelled)."""

import copy
import math
import time
from contextlib import ExitStack, closing
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import orjson
import pytest
from pylivelinkface import FaceBlendShape
from scipy.spatial.transform import Rotation

import livetrack
from livetrack.message.writing import Run
from livetrack.outputs import rotation
from livetrack.outputs.avatars.ifacialmocap import IFacialMocap, Phone
from livetrack.outputs.avatars.livelink import LiveLink
from livetrack.outputs.avatars.openseeface import OpenSeeFace
from livetrack.outputs.avatars.puppet import ARKIT
from livetrack.outputs.avatars.vmc import Vmc
from livetrack.outputs.network import HostPort
from livetrack.outputs.opentrack import Opentrack
from livetrack.outputs.osc import OscSender
from livetrack.outputs.packet import Packet
from livetrack.outputs.recording import json_line
from livetrack.pipeline.replay import replay
from livetrack.shape import ibug
from tests import receivers
from tests.receivers import OPENSEEFACE, RECEIVERS, datagrams, listener
from tests.support import command, needs_data
from tools import data
from tools.rig import free_port

SENDERS = {"vmc": Vmc, "ifacialmocap": IFacialMocap, "livelink": LiveLink}
SENDERS |= {"openseeface": OpenSeeFace}
GREETING = b"iFacialMocap_sahuasouryya9218sauhuiayeta91555dy3719"
MOMENTS = {
    "hard/wink.mp4": {44: "left wink", 70: "right wink"},
    "clips/head-turns.avi": {433: "right", 504: "left", 588: "down", 657: "up"},
    "clips/eye-rolls.mp4": {85: "looks left", 97: "looks right", 484: "looks up"},
}


def tracked(frames):
    tracker, run = livetrack.Tracker(), Run("test")
    return [run.message(tracker.update(f, n / 30), n, time.time()) for n, f in enumerate(frames)]


@pytest.fixture(scope="module")
def moments(portrait):
    """Messages by what they show. The picture's left is the person's right."""
    found = {}
    for name, labels in MOMENTS.items():
        frames = islice(livetrack.frames(data.DATA / name), max(labels) + 1)
        messages = tracked(frame for frame, _ in frames)
        found |= {label: messages[number] for number, label in labels.items()}
    for label, move in {
        "straight": np.eye(2, 3),
        "leans right": cv2.getRotationMatrix2D((320, 240), 20, 1),  # anticlockwise
        "moved left and up": np.array([[1.0, 0, 80], [0, 1, -50]]),
        "further": cv2.getRotationMatrix2D((320, 240), 0, 0.7),
    }.items():
        found[label] = tracked([cv2.warpAffine(portrait, move, (640, 480))] * 3)[-1]
    return found


@pytest.fixture(scope="module")
def heard(moments, tmp_path_factory):
    """Each format's datagrams, from one `replay` of the moments."""
    path = tmp_path_factory.mktemp("avatars") / "moments.jsonl"
    lines = (m | {"t": n / 30, "run": "r"} for n, m in enumerate(moments.values()))
    path.write_bytes(b"".join(map(json_line, lines)))
    with ExitStack() as stack:
        sockets = {name: stack.enter_context(listener()) for name in RECEIVERS}
        flags = [w for name, each in sockets.items() for w in (f"--{name}", each.getsockname()[1])]
        done = command("replay", path, "--bind", f"tcp://127.0.0.1:{free_port()}", *flags)
        assert done.returncode == 0, done.stderr
        return {name: list(datagrams(each)) for name, each in sockets.items()}


@pytest.fixture(scope="module")
def smiling(demo_frames):
    message = tracked(demo_frames[:76])[-1]
    message["faces"][0]["pose"]["yaw"] = 30.0
    return message


def sent(name, messages, **options):
    """The datagrams that each message gives, at 30 fps."""
    with listener() as to, closing(SENDERS[name](HostPort(*to.getsockname()), **options)) as sender:
        batches = []
        for number, message in enumerate(messages):
            sender.send(Packet(message | {"t": message["t"] and number / 30}))
            batches.append(list(datagrams(to)))
        return batches


def shown(name, messages):
    return [next(RECEIVERS[name](batch), None) for batch in sent(name, messages)]


def with_faces(message, *changes):
    return message | {"faces": [message["faces"][0] | change for change in changes]}


@needs_data
@pytest.mark.parametrize("name", RECEIVERS)
def test_an_avatar_winks_turns_and_looks_as_the_person_does(name, moments, heard):
    avatar = dict(zip(moments, RECEIVERS[name](heard[name]), strict=False))
    assert avatar["left wink"].shut[0] > 0.7 > 0.3 > avatar["left wink"].shut[1]
    assert avatar["right wink"].shut[1] > 0.7 > 0.3 > avatar["right wink"].shut[0]
    assert np.diff(avatar["left wink"].smile) < -0.3 < 0.3 < np.diff(avatar["right wink"].smile)
    for label, axis, sign in (("left", 0, 1), ("right", 0, -1), ("up", 1, 1), ("down", 1, -1)):
        assert 0.25 < sign * avatar[label].nose[axis] < 0.55, label
        assert abs(avatar[label].nose[1 - axis]) < 0.12, label
        # He keeps his eyes on the camera.
        assert sign * avatar[label].eyes[axis] < -0.15, label
    assert avatar["looks left"].eyes[0] > 0.4 > -0.4 > avatar["looks right"].eyes[0]
    assert avatar["looks up"].eyes[1] > 0.4
    lean = avatar["leans right"].crown - avatar["straight"].crown
    assert lean == pytest.approx(-np.sin(np.radians(20)), abs=0.05)
    if (start := avatar["straight"].place) is not None:
        left, up, _ = avatar["moved left and up"].place - start
        assert (4 < left < 11, 2 < up < 7) == (True, True)  # 80 and 50 pixels are 5.6 and 3.5 cm
        assert avatar["further"].place[2] - start[2] < -10


@needs_data
def test_openseefaces_pose_is_what_its_own_fit_gives_for_our_points(moments, heard):
    """Its tracker fits a head to rows and columns, from behind the camera.

    Off the camera's axis that fit has a constant offset, which receivers calibrate away.
    """
    half = {0: (0.455, 0.301, -0.764), 1: (0.449, 0.167, -0.765), 31: (0.081, -0.041, -0.134)}
    head = half | {ibug.MIRROR[n]: (-x, y, z) for n, (x, y, z) in half.items()}
    head |= {8: (0, -0.621, -0.287), 27: (0, 0.293, -0.138), 30: (0, 0, 0), 33: (0, -0.069, -0.091)}
    camera, offsets = np.array([[640.0, 0, 320], [0, 640, 240], [0, 0, 1]]), []
    for packet in heard["openseeface"][2:6]:
        (face,) = np.frombuffer(packet, OPENSEEFACE)
        turn, place = np.pi * np.sqrt([0.5, 0.5, 0]), np.array([0, 0, -4.0])
        solid, flat = np.array(list(head.values())), face["flat"][list(head), ::-1].astype(float)
        _, turn, place = cv2.solvePnP(solid, flat, camera, None, turn, place, True)
        fitted, ours = Rotation.from_rotvec(turn.ravel()), Rotation.from_quat(face["quaternion"])
        offsets.append((fitted * ours, place.ravel() - face["place"]))
        assert (ours * Rotation.from_euler("xyz", face["euler"], True)).magnitude() < 1e-4
        assert abs(face["euler"][0]) > 145
        assert 80 < face["euler"][2] < 100
    # He turns by over 40 degrees from right to left, and from down to up.
    for (turn, place), (later_turn, later_place) in (offsets[:2], offsets[2:]):
        assert np.degrees((turn * later_turn.inv()).magnitude()) < 15
        assert (np.abs(place - later_place) < (0.25, 0.25, 0.5)).all(), (place, later_place)


def test_openseeface_gets_its_own_order_of_points(smiling):
    ((packet,),), ours = sent("openseeface", [smiling]), smiling["faces"][0]
    (face,) = np.frombuffer(packet, OPENSEEFACE)
    assert (face["id"], face["success"], face["size"].tolist()) == (0, 1, [640, 480])
    marks = [ours["landmarks"][n] for n in (30, 51, 57, 48, 62, 54, 66)] + ours["irises"]
    np.testing.assert_allclose(face["flat"][[30, 50, 55, 58, 60, 62, 64, 66, 67]], marks, atol=1e-3)
    # Its average head, as it would be sent: the chin, the right eye's outer corner, the nose
    theirs = [[0, 0.62, 0.29], [0.32, -0.3, 0.29], [0, 0, 0]]
    np.testing.assert_allclose(face["solid"][[8, 36, 30]], theirs, atol=0.13)
    assert face["confidence"].min() > 0.6
    assert face["features"][13] > 0.5  # the mouth is wide


def test_every_blendshape_reaches_its_own_name(smiling):
    ours = smiling["faces"][0]["blendshapes"]
    assert [n[0].upper() + n[1:] for n in ARKIT] == [shape.name for shape in FaceBlendShape][:52]
    levels = {name: (number + 1) / 100 for number, name in enumerate(ours)}
    message = with_faces(smiling, {"blendshapes": levels})
    (packets,) = sent("vmc", [message])
    assert max(map(len, packets)) <= 1472
    (frame,) = receivers.vmc_frames(packets)
    curves = receivers.livelink_curves(sent("livelink", [message])[0][0])
    fields = receivers.ifacialmocap_fields(sent("ifacialmocap", [message])[0][0])
    for name in ARKIT:
        level, capital = pytest.approx(levels.get(name, 0)), name[0].upper() + name[1:]
        assert (frame[capital], curves[capital]) == (level, level)
    assert (fields["mouthLeft"], fields["eyeLookIn_L"], fields["jawOpen"]) == pytest.approx(
        (levels["mouthRight"], levels["eyeLookInRight"], levels["jawOpen"])
    )


def test_a_vrms_own_shapes_follow_the_face(demo_frames):
    messages = tracked(demo_frames[:160])
    packets = sent("vmc", [messages[5], messages[75], messages[159]], shapes="vrm")
    rest, smile, gape = (next(receivers.vmc_frames(each)) for each in packets)
    names = "A", "I", "U", "E", "O", "Joy", "Angry", "Sorrow", "Fun", "Blink_L", "Blink_R"
    assert max(rest[name] for name in names) < 0.1
    assert (max(names, key=smile.get), max(names, key=gape.get)) == ("Fun", "A")
    assert ("JawOpen" in gape, gape["OK"]) == (False, [1, 3, 0, 1])
    assert "A" not in next(receivers.vmc_frames(sent("vmc", messages[:1], shapes="arkit")[0]))


@pytest.mark.parametrize("name", ["vmc", "ifacialmocap", "livelink"])
def test_a_lost_face_is_held_and_then_relaxes(name, smiling):
    start, *lost = shown(name, [smiling] + [with_faces(smiling)] * 40)
    assert (lost[5].smile, lost[5].nose[0]) == (start.smile, start.nose[0])
    assert 0.1 < lost[19].nose[0] < 0.4 < start.nose[0]
    last = [each for each in lost if each][-1]
    assert (last.smile, last.nose.any(), lost[-1]) == ((0, 0), False, None)
    ended = with_faces(smiling) | {"status": "ended", "t": None}
    assert shown(name, [smiling, ended])[1].smile == (0, 0)


def test_openseeface_is_silent_without_a_face_and_numbers_faces_from_0(smiling):
    both = with_faces(smiling, {"id": 7}, {"id": 9})
    two, none, again = sent("openseeface", [both, with_faces(smiling), both])
    first, second = (np.frombuffer(each[0], OPENSEEFACE) for each in (two, again))
    assert (first["id"].tolist(), none) == ([0, 1], [])
    assert second["time"][0] > first["time"][0]


@pytest.mark.parametrize("name", RECEIVERS)
def test_a_covered_mouth_relaxes_while_the_head_goes_on(name, smiling):
    shapes = smiling["faces"][0]["blendshapes"]
    hidden = {key: None if key.startswith(("mouth", "jaw")) else v for key, v in shapes.items()}
    avatar = shown(name, [smiling] + [with_faces(smiling, {"blendshapes": hidden})] * 40)
    assert min(avatar[0].smile) > 0.5
    assert (avatar[5].smile, avatar[-1].smile) == (avatar[0].smile, (0, 0))
    assert avatar[-1].nose[0] == avatar[0].nose[0]


def test_a_bystander_does_not_take_over_during_a_short_loss(smiling):
    other = {"id": 2, "pose": smiling["faces"][0]["pose"] | {"yaw": -30.0}}
    both, alone = with_faces(smiling, {}, other), with_faces(smiling, other)
    turns = [each.nose[0] for each in shown("livelink", [both, *[alone] * 40, both])]
    assert min(turns[:25]) > 0
    assert turns[-2] < -0.4 < 0.4 < turns[-1]
    # The same person under a new id is followed at once.
    assert shown("livelink", [smiling, alone])[1].nose[0] < -0.4


@pytest.mark.parametrize("name", RECEIVERS)
def test_signals_stand_in_where_there_are_no_blendshapes(name, smiling):
    old = copy.deepcopy(smiling)
    for key in ("irises", "gaze", "blendshapes"):
        del old["faces"][0][key]
    old["faces"][0]["signals"] |= {"blink_left": 1.0, "blink_right": None, "smile": 0.5}
    (avatar,) = shown(name, [old])
    assert (avatar.shut, avatar.smile, avatar.eyes.any()) == ((1, 0), (0.5, 0.5), False)


@pytest.mark.parametrize("name", RECEIVERS)
def test_a_recording_with_no_pose_is_refused(name, endpoint):
    path = Path(__file__).with_name("stored") / "track-v1.jsonl"
    done = command("replay", path, "--bind", endpoint, f"--{name}", free_port())
    assert (done.returncode, f"--{name} needs a face's pose" in done.stderr) == (1, True)


def test_run_feeds_receivers_that_start_late_and_restart(spawn, endpoint):
    ports = {name: free_port() for name in RECEIVERS}
    flags = [word for name, port in ports.items() for word in (f"--{name}", port)]
    results = livetrack.subscribe(endpoint, timeout=30)
    run = spawn("livetrack", "run", "demo", "--bind", endpoint, *flags)
    for _ in range(2):
        list(islice((result for result in results if result.faces), 4))
        for name, port in ports.items():
            with listener(port=port) as late:
                late.settimeout(30)
                packets = [late.recv(9999) for _ in range(6)]
            whole = next(n for n, p in enumerate(packets) if name != "vmc" or b"Ext/OK" in p)
            assert abs(next(RECEIVERS[name](packets[whole:])).nose[0]) < 0.3
    run.terminate()
    assert run.communicate(timeout=30)[1].count("nobody is listening") == 4


def test_the_phone_answers_a_greeting_in_the_version_that_it_asks_for(smiling):
    with listener() as receiver, listener() as greeter:
        at = HostPort("127.0.0.2", receiver.getsockname()[1])
        with closing(Phone(at, insecure=False)) as phone:
            for text, separator in ((b"hello", None), (b"|sendDataVersion=v2", "&"), (b"", "-")):
                greeter.sendto(GREETING + text if separator else text, at)
                phone.send(Packet(smiling))
                frames = [receivers.ifacialmocap_fields(p, separator) for p in datagrams(receiver)]
                assert [frame["head"][1] for frame in frames] == [-30] * bool(separator)


def test_the_phone_does_not_answer_itself_nor_listen_widely_unasked(smiling):
    at = HostPort("127.0.0.1", free_port())
    with closing(Phone(at, insecure=False)) as phone, listener() as greeter:
        greeter.sendto(GREETING, at)
        phone.send(Packet(smiling))
        assert len(list(datagrams(greeter))) == 1
        with pytest.raises(livetrack.OutputError, match="needs only --ifacialmocap"):
            Phone(at, insecure=False)
    with pytest.raises(livetrack.OutputError, match="add --insecure"):
        Phone(HostPort("0.0.0.0", at.port), insecure=False)


def test_a_damaged_recording_is_refused_or_sent(smiling, tmp_path):
    rng, path, refused = np.random.default_rng(0), tmp_path / "r.jsonl", 0
    odd = [None, "1", [], {}, -1, 0, 1.5, 1e39, 2**40, True, [[0, 0]] * 68, [[1e30, 0]] * 68]
    with listener() as to, ExitStack() as stack:
        kinds = *SENDERS.values(), OscSender, Opentrack
        senders = [stack.enter_context(closing(k(HostPort(*to.getsockname())))) for k in kinds]
        for _ in range(600):
            message = orjson.loads(json_line(smiling))
            part = message["faces"][0] if rng.random() < 0.8 else message
            while True:
                key = rng.choice(list(part)) if isinstance(part, dict) else rng.integers(len(part))
                if not (part[key] and isinstance(part[key], dict | list) and rng.random() < 0.6):
                    break
                part = part[key]
            part[key] = odd[rng.integers(len(odd))]
            path.write_bytes(json_line(message))
            try:
                for packet in replay(path, math.inf, lambda: False):
                    for sender in senders:
                        sender.send(packet)
            except livetrack.SourceError:
                refused += 1
    assert 200 < refused < 550


def test_every_form_of_a_turn_is_the_poses_matrix():
    for angles in np.random.default_rng(0).uniform(-89, 89, (200, 3)):
        expected = livetrack.Pose(*angles, 0, 0, 0).matrix[:3, :3]
        xyz = rotation.xyz_radians(dict(zip(("yaw", "pitch", "roll"), angles, strict=True)))
        for turn in (
            Rotation.from_quat(rotation.quaternion(*angles)),
            Rotation.from_euler("XYZ", xyz),
        ):
            np.testing.assert_allclose(turn.as_matrix(), expected, atol=1e-9)
        np.testing.assert_allclose(rotation.direction(*angles[:2]), -expected[:, 2], atol=1e-9)
