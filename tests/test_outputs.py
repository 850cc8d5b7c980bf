"""Other programs' formats, recordings, and outputs that fail."""

import csv
import json
import resource
import signal
import struct
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pythonosc.osc_packet import OscPacket

import livetrack
from livetrack.outputs.recording import read_recording
from livetrack.outputs.tables import Layout, csv_table, npz_table
from tests.receivers import datagrams, listener
from tests.support import clip, command, first, needs_data, write_video
from tools.rig import free_port

STORED = Path(__file__).with_name("stored")


@pytest.fixture
def listeners():
    with listener() as one, listener() as other:
        yield one, other


@pytest.fixture(scope="module")
def tracked(demo_frames, tmp_path_factory):
    """A folder with every format of one clip, whose frames 35 to 39 have no face."""
    folder = tmp_path_factory.mktemp("tracked")
    write_video(folder / "clip.mp4", demo_frames[:35] + [0 * demo_frames[0]] * 5)
    outputs = [word for suffix in ("jsonl", "csv", "npz") for word in ("--out", f"clip.{suffix}")]
    assert command("track", "clip.mp4", *outputs, cwd=folder).returncode == 0
    return folder


@pytest.fixture(scope="module")
def messages(tracked):
    return list(read_recording(tracked / "clip.jsonl"))


def test_opentrack_and_osc_get_what_they_expect(tracked, messages, listeners, endpoint):
    ports = [each.getsockname()[1] for each in listeners]
    flags = ("--opentrack", ports[0], "--osc", f"localhost:{ports[1]}", "--bind", endpoint)
    assert command("replay", tracked / "clip.jsonl", "--speed", 5, *flags).returncode == 0
    face = messages[0]["faces"][0]
    pose, sent = face["pose"], list(datagrams(listeners[0]))
    assert len(sent) == 35
    expected = (pose["x"], -pose["y"], pose["z"], -pose["yaw"], pose["pitch"], -pose["roll"])
    assert struct.unpack("<6d", sent[0]) == expected

    packets = list(datagrams(listeners[1]))
    assert max(map(len, packets)) <= 1536
    heard = [(m.message.address, m.message.params) for p in packets for m in OscPacket(p).messages]
    assert [values for name, values in heard if name == "/found"][:40] == [[1]] * 35 + [[0]] * 5
    assert heard.count(("/livetrack/event", ["blink", 1])) == 1
    osc, points = dict(reversed(heard)), np.array(face["landmarks"])
    np.testing.assert_allclose(osc["/raw"], np.delete(points, [60, 64], axis=0).ravel(), atol=1e-3)
    eyes = np.linalg.norm(points[45] - points[36])
    assert osc["/pose/scale"][0] == pytest.approx(eyes / 23.61, rel=0.02)
    # Where FaceOSC's own figures lie for a face at rest
    for name, low, high in (("mouth/width", 11, 17), ("mouth/height", 0, 2), ("jaw", 16, 24)):
        assert low < osc[f"/gesture/{name}"][0] < high
    assert len(osc["/pose/orientation"]) + len(osc["/livetrack/slow/mouth"]) == 7


def test_the_csv_has_openfaces_columns_and_a_row_for_every_frame(tracked, messages):
    with (tracked / "clip.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    assert ",".join(header[:12]) == (
        "frame,face_id,timestamp,confidence,success,pose_Tx,pose_Ty,pose_Tz,pose_Rx,pose_Ry,pose_Rz,x_0"
    )
    rows = [dict(zip(header, row, strict=True)) for row in rows]
    assert [(row["frame"], row["success"]) for row in rows] == [
        (str(n + 1), "1" if n < 35 else "0") for n in range(40)
    ]
    row, face = rows[20], messages[20]["faces"][0]
    assert [float(row[key]) for key in ("x_30", "y_30")] == face["landmarks"][30]
    assert float(row["pose_Tz"]) == pytest.approx(10 * face["pose"]["z"], abs=0.01)
    assert float(row["pose_Rz"]) == pytest.approx(-np.radians(face["pose"]["roll"]), abs=0.01)
    assert sum("blink" in row["events"] for row in rows) == 1
    assert float(row["eyeBlinkLeft"]) == pytest.approx(
        face["blendshapes"]["eyeBlinkLeft"], abs=1e-3
    )
    assert [rows[-1][key] for key in ("gaze_angle_x", "Z_67", "jawOpen")] == ["0", "0", ""]


def table_of(frames, path, fov=60.0):
    tracker = livetrack.Tracker(fov=fov)
    with csv_table(path, Layout(1, tracker.blank_face(), fov)) as add:
        for number, frame in enumerate(frames):
            add(tracker.update(frame, number / 30))
    return np.genfromtxt(path, delimiter=",", names=True)


def points_of(table, axes):
    return np.stack([[table[f"{axis}_{n}"] for n in range(68)] for axis in axes]).T


@needs_data
def test_the_csvs_gaze_has_openfaces_signs(tmp_path):
    """In these frames she looks to the picture's right, to its left, and up."""
    table = table_of(clip("eye-rolls.mp4", 485), tmp_path / "t.csv")
    assert table["gaze_angle_x"][85] > 0.5 > -0.5 > table["gaze_angle_x"][97]
    assert table["gaze_angle_y"][484] < -0.4
    assert table["eyeLookUpLeft"][484] > 0.9
    shut = np.isnan(table["gaze_yaw"])
    assert (shut.any(), np.isnan(table["gaze_0_x"]).tolist()) == (True, shut.tolist())
    for eye in "01":
        x, y, z = (table[f"gaze_{eye}_{axis}"][~shut] for axis in "xyz")
        np.testing.assert_allclose(x * x + y * y + z * z, 1, atol=1e-3)
        np.testing.assert_allclose(np.arctan2(x, -z), table["gaze_angle_x"][~shut], atol=1e-3)
        np.testing.assert_allclose(np.arctan2(y, -z), table["gaze_angle_y"][~shut], atol=1e-3)


@needs_data
@pytest.mark.parametrize("fov", [45.0, 80.0])
def test_the_csvs_3d_points_keep_their_size_as_the_head_turns(fov, tmp_path):
    table = table_of(clip("head-turns.avi", 505)[400:], tmp_path / "t.csv", fov)
    solid, focal = points_of(table, "XYZ"), 320 / np.tan(np.radians(fov / 2))
    projected = focal * solid[..., :2] / solid[..., 2:] + (319.5, 239.5)
    np.testing.assert_allclose(projected, points_of(table, "xy"), atol=0.05)
    eyes = np.linalg.norm(solid[:, 36] - solid[:, 45], axis=1)
    assert 82 < eyes.min() < eyes.max() < 98
    # He turns to his right, which brings his left eye nearer, and then to his left.
    right, left = (solid[frame, 36, 2] - solid[frame, 45, 2] for frame in (33, 104))
    assert right > 20 > -20 > left
    assert (solid[:, 30, 2] < solid[:, 33, 2]).all()


def test_the_npz_holds_the_same(tracked, messages):
    arrays = np.load(tracked / "clip.npz")
    assert (int(arrays["version"]), arrays["id"][:, 0].tolist()) == (1, [1] * 35 + [0] * 5)
    expected = [message["faces"][0]["landmarks"] for message in messages[:35]]
    np.testing.assert_allclose(arrays["landmarks"][:35, 0], expected, atol=1e-3)
    assert np.isnan(arrays["pose"][35:]).all()
    assert "blink" in arrays["event_name"]


@pytest.mark.parametrize("frames", [256, 300])
def test_a_long_npz_is_whole(portrait, tmp_path, frames):
    result = livetrack.Tracker().update(portrait, 0)
    with npz_table(tmp_path / "t.NPZ", Layout(2, livetrack.Tracker().blank_face())) as add:
        for number in range(frames):
            add(replace(result, t=number))
    arrays = np.load(tmp_path / "t.NPZ")
    assert (arrays["t"].tolist(), arrays["id"].sum()) == (list(range(frames)), frames)


def test_a_gesture_named_like_a_formula_stays_text(demo_frames, tmp_path):
    video = write_video(tmp_path / "clip.mp4", demo_frames[:130])
    command("teach", '=SUM(1,"2")', video, "--start", 1.2, "--end", 3.8, cwd=tmp_path)
    command("track", video, "--out", "t.csv", "--gestures", "gestures.npz", cwd=tmp_path)
    with (tmp_path / "t.csv").open(newline="") as file:
        cells = [row["events"] for row in csv.DictReader(file) if "SUM" in row["events"]]
    assert [cell.split(";")[-1] for cell in cells] == ['\'=SUM(1,"2")']


def test_a_recording_that_was_killed_replays_to_its_last_whole_frame(spawn, endpoint, tmp_path):
    results, path = livetrack.subscribe(endpoint, latest=False, timeout=30), tmp_path / "r.jsonl"
    run = spawn("livetrack", "run", "demo", "--bind", endpoint, "--record", path)
    live = first(results, lambda result: (result.t or 0) > 1.2)
    run.send_signal(signal.SIGKILL)
    run.wait()
    path.write_bytes(path.read_bytes()[:-100])
    whole = [json.loads(line) for line in path.read_text().splitlines()[:-1]]
    replay, replayed = spawn("livetrack", "replay", path, "--bind", endpoint, "--speed", 2), []
    first(results, lambda r: (r.run != live.run and replayed.append(r)) or r.status == "ended")
    assert [result.frame for result in replayed] == [*(line["frame"] for line in whole), None]
    assert abs(replayed[0].captured - time.time()) < 30
    assert replayed[-2].captured - replayed[0].captured > 0.4 * (whole[-1]["t"] - whole[0]["t"])
    assert ("ended early" in replay.communicate(timeout=30)[1], replay.returncode) == (True, 0)


def test_a_recording_from_the_first_release_still_replays(spawn, endpoint):
    results = livetrack.subscribe(endpoint, latest=False, timeout=30)
    spawn("livetrack", "replay", STORED / "track-v1.jsonl", "--bind", endpoint, "--loop")
    heard = [next(results) for _ in range(8)]
    assert [result.frame for result in heard] == [0, 1, 2, None] * 2
    assert (heard[0].faces[0].pose, heard[0].run != heard[4].run) == (None, True)


def test_a_damaged_recording_is_read_or_refused_by_line(tracked, tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "r.jsonl"
    clean, refusals = b"".join((tracked / "clip.jsonl").read_bytes().splitlines(True)[:3]), []
    path.write_bytes(b"\xef\xbb\xbf" + clean.replace(b"\n", b"\r\n") + b"\r\n")
    assert len(list(read_recording(path))) == 3
    for _ in range(300):
        contents, at = bytearray(clean), rng.integers(len(clean) // 2)
        contents[at : at + rng.integers(9)] = rng.choice([b"null", b"[]", b"1e400", b"\xff", b"\n"])
        path.write_bytes(contents)
        try:
            list(read_recording(path))
        except livetrack.SourceError as error:
            refusals.append(str(error))
    assert len(refusals) > 100
    assert all(", line " in refusal for refusal in refusals)


def small_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (70_000, 70_000))


def test_outputs_that_fail_say_so_once_and_stop_nothing(spawn, endpoint, video, tmp_path):
    results, path = livetrack.subscribe(endpoint, latest=False, timeout=30), tmp_path / "r.jsonl"
    flags = ("--bind", endpoint, "--record", path, "--osc", free_port(), "--opentrack", free_port())
    run = spawn("livetrack", "run", video, *flags, preexec_fn=small_disk)
    assert first(results, lambda result: result.frame == 44).faces
    said = run.communicate(timeout=30)[1]
    assert (said.count("nobody is listening"), said.count("File too large")) == (2, 1)
    assert 10 < len(list(read_recording(path))) < 40


def test_track_keeps_the_outputs_that_fit(video, tmp_path):
    outputs = ("--out", tmp_path / "big.jsonl", "--out", tmp_path / "small.npz")
    done = command("track", video, *outputs, preexec_fn=small_disk)
    assert (done.returncode, done.stderr.count("big.jsonl: File too large")) == (1, 1)
    assert [path.name for path in tmp_path.iterdir()] == ["small.npz"]
    assert len(np.load(tmp_path / "small.npz")["t"]) == 45
