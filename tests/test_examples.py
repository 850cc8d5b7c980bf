import os
import shutil
import subprocess
import sys
from importlib.util import find_spec

import pytest

from tests.support import needs, write_video
from tools.data import ROOT

EXAMPLES = ROOT / "examples"


def test_each_is_under_forty_lines():
    paths = [*EXAMPLES.glob("*.*"), EXAMPLES / "node" / "client.mjs"]
    assert [path.name for path in paths if len(path.read_text().splitlines()) >= 40] == []


def output_beside_run(client, spawn, video, endpoint):
    spawn("livetrack", "run", video, "--bind", endpoint)
    output, errors = client.communicate(timeout=60)
    assert client.returncode == 0, errors
    return output


@pytest.mark.parametrize("example", ["subscriber.py", "plain_zeromq.py"])
def test_a_subscribing_example_prints_the_face(example, spawn, endpoint, video):
    client = spawn(sys.executable, EXAMPLES / example, endpoint)
    assert "face 1: nose at (3" in output_beside_run(client, spawn, video, endpoint)


def test_the_own_loop_example_prints_every_frame(video):
    output = subprocess.check_output([sys.executable, EXAMPLES / "own_loop.py", video], text=True)
    assert output.count("face 1: nose at (3") == 45


@needs("npm")
def test_the_node_client_prints_the_pose(spawn, endpoint, video, tmp_path):
    folder = shutil.copytree(EXAMPLES / "node", tmp_path / "node")
    subprocess.run(["npm", "install", "--no-audit", "--no-fund"], cwd=folder, check=True)
    client = spawn("node", "client.mjs", endpoint, cwd=folder)
    assert "face 1: yaw " in output_beside_run(client, spawn, video, endpoint)


@needs("Xvfb")
@pytest.mark.skipif(not find_spec("pynput"), reason="needs the extra `examples`")
def test_the_head_pointer_moves_a_real_mouse_and_clicks(spawn, endpoint, demo_frames, tmp_path):
    video = write_video(tmp_path / "v.mp4", demo_frames[100:220])  # a blink, and an open mouth
    display = spawn("Xvfb", "-displayfd", 1, "-screen", 0, "1920x1080x8").stdout.readline().strip()
    on_screen = os.environ | {"DISPLAY": f":{display}"}
    client = spawn(sys.executable, EXAMPLES / "head_pointer.py", endpoint, env=on_screen)
    (click,) = output_beside_run(client, spawn, video, endpoint).splitlines()
    assert 750 < int(click.removeprefix("click at (").split(",")[0]) < 930
