"""Teach, Reset and Calibrate tell the truth, in a real browser."""

import re
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect

import livetrack
from livetrack.capture.demo import Puppet
from livetrack.errors import SourceError
from livetrack.gestures.file import read_examples
from tests.viewing import FPS, MARKUP, level
from tools.data import ROOT

pytest_plugins = ["tests.viewing"]


@pytest.fixture(scope="module")
def lesson():
    """The countdown's three seconds, and then a smile."""
    puppet = Puppet()
    return [puppet.pose(smile=s) for s in np.interp(range(100), (52, 60, 72, 80), (0, 1, 1, 0))]


def teach(page, name, replace=False):
    if not page.is_visible("#lesson"):
        page.click("#teach")
    page.fill("#name", name)
    page.set_checked("#replace", replace)
    page.click("#start")


def test_a_gesture_is_taught_to_a_new_file_then_replaced_and_deleted(
    studio, page, lesson, tmp_path
):
    file, answer = tmp_path / "new.npz", page.locator("#lesson .answer")
    live = studio(lesson[0], gestures=file)
    for name, cause in (("blink", "built-in"), ("   ", "blank"), (" wink_left ", "built-in")):
        teach(page, name)
        expect(answer).to_contain_text(cause)
    assert not file.exists()
    for replace in (False, True):
        teach(page, f" {MARKUP} ", replace)
        expect(page.locator("#prompt")).to_have_text("3...")
        live.play(lesson)
        expect(page.locator("#note")).to_contain_text(f"Taught '{MARKUP}'")
        page.click("#teach")
        expect(page.locator("#replace")).not_to_be_checked()
        expect(page.locator("#name")).to_be_empty()
        teach(page, MARKUP)
        expect(answer).to_contain_text("tick Replace")
    live.play(lesson[35:])
    expect(page.locator("#events li").first).to_contain_text(MARKUP)
    expect(page.locator("#gestures li span")).to_have_text([MARKUP])
    assert (page.locator("img").count(), list(read_examples(file))) == (0, [MARKUP])

    page.click("#gestures button")
    page.click("text=Really delete?")
    expect(page.locator("#gestures li")).to_have_count(0)
    before = list(live.events.values()).count(MARKUP)
    live.play(lesson[35:])
    assert list(live.events.values()).count(MARKUP) == before
    assert livetrack.Tracker(gestures=file).gestures == {}


def test_a_lesson_that_is_left_saves_nothing_and_never_starts_later(studio, page, lesson, tmp_path):
    live, note, nobody = studio(lesson[0]), page.locator("#note"), 0 * lesson[0]

    def leave_after(frames):
        live.play(lesson[:10])
        expect(page.locator("#status")).to_have_text("live")
        expect(page.locator("#people button")).to_have_count(1)
        teach(page, "grin")
        expect(page.locator("#prompt")).to_have_text("3...")
        live.play(lesson[:frames])

    for frames in (20, 70):  # in the countdown, and half way through the smile
        leave_after(frames)
        live.play([nobody] * FPS)
        expect(page.locator("#task")).to_be_hidden()
        expect(note).to_contain_text("face was lost")
        expect(page.locator("#people button")).to_have_count(0)
    page.click("#reset")
    expect(note).to_contain_text("nobody is in view")
    teach(page, "grin")
    expect(page.locator("#lesson .answer")).to_contain_text("nobody is in view")

    leave_after(70)
    page.click("#cancel")
    expect(note).to_have_text("Cancelled, so nothing was saved")
    leave_after(70)
    live.picture = SourceError("unplugged")
    expect(note).to_have_text("The source was lost, so nothing was saved")
    teach(page, "grin")
    expect(page.locator("#lesson .answer")).to_contain_text("not live (reconnecting)")
    live.picture = lesson[0]
    leave_after(70)
    page.reload()
    expect(note).to_contain_text("closed or hidden")
    live.play(lesson)
    assert list(tmp_path.iterdir()) == []


def test_reset_is_reported_only_once_it_is_done(studio, page, lesson):
    live, smile = studio(lesson[0]), level(page, "smile")
    page.click("#reset")
    expect(page.locator("#task-title")).to_contain_text("Resetting")
    live.play([0 * lesson[0]] * 8)
    expect(page.locator("#note")).to_contain_text("lost during the reset")
    live.play(lesson[40:66])
    expect(smile).to_have_text(re.compile(r"0\.[4-9]|1\."))
    page.click("#reset")
    expect(page.locator("#task")).to_be_visible()
    live.wait(1)
    expect(page.locator("#note")).to_contain_text("Took this as the neutral face")
    expect(smile).to_have_text(re.compile(r"0\.0"))


def test_gestures_that_run_was_not_given_are_listed_as_unused(studio, page, lesson, tmp_path):
    shutil.copy(ROOT / "tests" / "stored" / "gestures-v1.npz", tmp_path / "gestures.npz")
    studio(lesson[0])
    page.keyboard.press("t")
    expect(page.locator("#gestures li")).to_contain_text("smilenot in use")
    expect(page.locator("#name")).to_be_empty()


def test_a_calibration_takes_effect_at_once_and_overwrites_nothing(studio, page, tmp_path):
    rest, raised = Puppet().pose(), Puppet().pose(brows=0.55)
    (tmp_path / "profile.json").write_text("mine")
    live, brow = studio(rest), level(page, "brow_left")

    def start():
        live.play([rest] * 10)
        expect(page.locator("#people button")).to_have_count(1)
        page.click("#calibrate")
        page.click("#start-calibration")
        expect(page.locator("#prompt")).to_contain_text("Rest your face")
        live.play([rest] * 5 * FPS + [raised] * FPS)
        expect(page.locator("#prompt")).to_contain_text("Raise your brows")

    start()
    live.play([0 * rest] * 3 * FPS)
    expect(page.locator("#note")).to_contain_text("face was lost")
    expect(page.locator("#people button")).to_have_count(0)
    start()
    expect(brow).to_have_text(re.compile(r"0\.[1-5]"))
    live.play([rest] * 31 * FPS)
    expect(page.locator("#note")).to_contain_text(re.compile("brow left.*--profile profile-2.json"))
    live.play([raised] * 8)
    expect(brow).to_have_text(re.compile(r"0\.[7-9]|1\."))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["profile-2.json", "profile.json"]
    assert (tmp_path / "profile.json").read_text() == "mine"
    later = livetrack.Tracker(profile=tmp_path / "profile-2.json")
    assert later.update(raised).faces[0].signals["brow_left"] > 0.7
