"""The viewer's 3D head copies the person, in a real browser."""

import gzip
import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from livetrack.behaviour.blendshapes import BLENDSHAPES
from livetrack.capture.demo import Puppet
from tests.support import needs_data
from tests.viewing import by_hand, level, picture_of
from tools import data
from tools.viewer_head import __main__ as tool

pytest_plugins = ["tests.viewing"]


@needs_data
def test_the_shipped_head_is_the_tools_and_keeps_its_credit():
    shipped = json.loads(gzip.decompress(tool.OUT.read_bytes()))
    made = tool.head(dict(np.load(data.DATA / "ict-facekit.npz")))
    assert shipped["moves"] == made["moves"]
    assert np.abs(np.subtract(shipped["vertices"], made["vertices"])).max() <= 2
    assert tuple(name for name, move in shipped["moves"].items() if any(move)) == BLENDSHAPES
    assert "USC Institute for Creative Technologies" in shipped["credit"]


def irises(picture):
    """The (pixels, 2) x and y of their green, from the middle, as shares of the height."""
    blue, green, red = picture.transpose(2, 0, 1)
    is_green = (green > 3 * red) & (green > blue) & (green > 90)
    return (np.argwhere(is_green) - np.divide(green.shape, 2))[:, ::-1] / len(green)


def test_it_follows_the_tracker_and_then_every_sign(studio, page):
    live = studio(Puppet().pose()[:480], "#head")
    page.wait_for_function("() => document.getElementById('head').width != 300")

    wide_open = len(irises(picture_of(page, "#head")))
    live.play([Puppet().pose(blink=1)[:480]] * 8)
    expect(level(page, "eyeBlinkLeft")).to_have_text(re.compile(r"0\.[5-9]|1\."))
    assert len(irises(picture_of(page, "#head"))) < 0.6 * wide_open

    # The rest are sent by hand, since no clip turns one thing at a time.
    message, send = live.packet.message | live.packet.insight, by_hand(page)
    distances = iter(range(100, 200))

    def shown(**changes):
        face = message["faces"][0]
        pose = {key: changes.get(key, 0) for key in face["pose"]} | {"z": next(distances)}
        levels = {name: changes.get(name, 0) for name in BLENDSHAPES}
        send(message | {"faces": [face | {"pose": pose, "blendshapes": levels}]})
        expect(page.locator("#pose")).to_contain_text(f"{pose['z']} cm")
        page.wait_for_function("() => document.getElementById('head').width != 300")
        return irises(picture_of(page, "#head"))

    # As in a picture that is not mirrored, the person's left is on the right.
    rest = shown().mean(axis=0)
    assert shown(eyeBlinkLeft=1)[:, 0].mean() < -0.05 < 0.05 < shown(eyeBlinkRight=1)[:, 0].mean()
    assert shown(yaw=20).mean(axis=0)[0] > rest[0] + 0.04
    assert shown(pitch=20).mean(axis=0)[1] < rest[1] - 0.03
    assert shown(eyeLookOutLeft=1, eyeLookInRight=1).mean(axis=0)[0] > rest[0] + 0.01
    assert shown(eyeLookUpLeft=1, eyeLookUpRight=1).mean(axis=0)[1] < rest[1] - 0.005
    assert np.polyfit(*shown(roll=20).T, 1)[0] == pytest.approx(-np.tan(np.radians(20)), abs=0.1)
