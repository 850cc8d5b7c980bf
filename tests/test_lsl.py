"""Lab Streaming Layer, read by pylsl. Everything stays on this machine, and on ports of its own."""

import os
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np
import pylsl
import pytest

import livetrack
from livetrack.outputs.lsl import Lsl
from livetrack.outputs.recording import json_line, read_recording
from tests.receivers import listener
from tests.support import command, needs, needs_data
from tools import data
from tools.rig import free_port


def free_ports(count):
    """The first of that many in a row."""
    while True:
        first = free_port() - count
        with suppress(OSError), ExitStack() as stack:
            for port in range(first, first + count):
                stack.enter_context(listener(port=port))
            return first


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """The environment of a lab's own settings, which this process's liblsl is given too."""
    port = free_ports(9)
    settings = (
        f"[ports]\nMulticastPort = {port}\nBasePort = {port + 1}\nPortRange = 8\n"
        "IPv6 = disable\n[lab]\nSessionID = ours\n[log]\nlevel = -2\n"
    )
    path = tmp_path_factory.mktemp("lsl") / "lsl_api.cfg"
    path.write_text(settings)
    pylsl.set_config_content(settings + "[multicast]\nResolveScope = machine\n")
    return os.environ | {"LSLAPICFG": str(path)}


def inlet(name):
    (found,) = pylsl.resolve_byprop("name", name, timeout=30)
    opened = pylsl.StreamInlet(found)
    opened.open_stream(30)
    return opened


def rows(stream, wanted):
    """Samples by label, with their `time`, up to the first that `wanted` accepts."""
    labels, found = stream.info(30).get_channel_labels(), []
    while not (found and wanted(found[-1])):
        sample, stamp = stream.pull_sample(30)
        found.append(dict(zip(labels, sample, strict=True)) | {"time": stamp})
    return found


@needs_data
def test_a_real_wink_arrives_with_its_names_units_times_and_marker(lab, spawn, endpoint, tmp_path):
    path = tmp_path / "wink.jsonl"
    assert command("track", data.DATA / "hard" / "wink.mp4", "--out", path).returncode == 0
    messages = list(read_recording(path))
    messages[-1]["faces"] = []
    path.write_bytes(b"".join(json_line(m | {"source": "Bo's"}) for m in messages))
    spawn("livetrack", "replay", path, "--loop", "--speed", 3, "--lsl", "--bind", endpoint, env=lab)
    faces, markers = inlet("livetrack Bo_s"), inlet("livetrack Bo_s events")
    began = rows(faces, lambda row: row["frame"] == 104)[-1]["time"]
    heard = rows(faces, lambda row: row["frame"] == 104)
    assert [row["frame"] for row in heard] == list(range(105))
    assert 0 < pylsl.local_clock() - heard[-1]["time"] < 5
    assert heard[44]["eyeBlinkLeft"] > 0.7 > 0.3 > heard[44]["eyeBlinkRight"]
    assert heard[70]["blink_right"] > 0.7 > 0.3 > heard[70]["blink_left"]
    assert heard[44]["pose_yaw"] < -5  # she turns to her right
    assert heard[70]["gaze_yaw"] > 15  # and looks to her left
    assert (heard[-1]["id"], np.isnan(heard[-1]["x_0"])) == (0, True)
    face, row = messages[20]["faces"][0], heard[20]
    labels = "x_30", "y_30", "iris_x_1", "pose_z", "slow_mouth_1", "visible_67"
    values = *face["landmarks"][30], face["irises"][1][0], face["pose"]["z"]
    expected = *values, face["slow"]["mouth"][1], face["visible"][67]
    assert [row[label] for label in labels] == pytest.approx(expected, abs=1e-3)
    units = dict(zip(row, faces.info().get_channel_units(), strict=False))
    assert [units[n] for n in ("pose_yaw", "pose_z", "x_0")] == ["degrees", "centimeters", "pixels"]

    events = {event["id"]: event for message in messages for event in message["events"]}
    marked = rows(markers, lambda row: row["time"] > heard[-1]["time"])
    marked = [row for row in marked[:-1] if row["time"] > began]
    assert [row["event"] for row in marked] == [event["name"] for event in events.values()]
    wink = next(row for row in marked if row["event"] == "wink_left")
    assert heard[36]["time"] <= wink["time"] <= heard[56]["time"]


@needs("ss")
def test_run_offers_every_source_to_this_machine_alone(lab, spawn, endpoint):
    words = "run", "demo", "demo", "--name", "a", "--name", "b", "--lsl", "--bind", endpoint
    run = spawn("livetrack", *words, env=lab)
    for name in "ab":
        assert rows(inlet(f"livetrack {name}"), lambda row: row["id"])[-1]["confidence"] > 0.8
    table = subprocess.check_output(["ss", "-Hlntup"], text=True).splitlines()
    addresses = [line.split()[4] for line in table if f"pid={run.pid}," in line]
    assert len(addresses) >= 10
    assert all(each.startswith(("127.0.0.1", "0.0.0.0%lo:")) for each in addresses), addresses
    run.terminate()
    assert run.wait(30) == 0


def test_the_first_releases_recording_has_the_channels_that_it_holds(lab, spawn, endpoint):
    path = Path(__file__).with_name("stored") / "track-v1.jsonl"
    spawn("livetrack", "replay", path, "--loop", "--lsl", "--bind", endpoint, env=lab)
    (row,) = rows(inlet("livetrack demo3"), bool)
    assert ("pose_yaw" in row, 200 < row["x_30"] < 400) == (False, True)


def test_a_sample_has_the_time_of_its_capture(lab, spawn):
    late = (
        "import time; from livetrack.outputs import lsl, packet, recording; import pathlib, sys\n"
        "message = next(recording.read_recording(pathlib.Path(sys.argv[1]))) | {'source': 'late'}\n"
        "output, captured = lsl.Lsl(message['faces'][0], False), time.time() - 7\n"
        "print(captured, flush=True)\n"
        "while not time.sleep(0.05): output.send(packet.Packet(message | {'captured': captured}))"
    )
    path = Path(__file__).with_name("stored") / "track-v1.jsonl"
    captured = float(spawn(sys.executable, "-c", late, path, env=lab).stdout.readline())
    (row,) = rows(inlet("livetrack late"), bool)
    assert pylsl.local_clock() - row["time"] == pytest.approx(time.time() - captured, abs=0.5)


def test_where_it_cannot_be_confined_it_needs_insecure(monkeypatch):
    monkeypatch.setattr("sys.platform", "darwin")
    with pytest.raises(livetrack.OutputError, match="add --insecure"):
        Lsl({"visible": []}, insecure=False)


def test_without_pylsl_it_names_the_extra(tmp_path, endpoint):
    (tmp_path / "pylsl.py").write_text("raise ModuleNotFoundError('pylsl')")
    there = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = command("run", "demo", "--lsl", "--bind", endpoint, env=there)
    assert (done.returncode, "pip install pylsl" in done.stderr) == (1, True)
    assert "Traceback" not in done.stderr
