"""What the viewer shows, in a real browser."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

import livetrack
from livetrack.behaviour.calibration import MOVES
from livetrack.capture.demo import Puppet
from livetrack.detector.dense import MeshGraph
from livetrack.result import PHASES
from tests.kites import kite, kites
from tests.support import command
from tests.viewing import decoded, level, picture_of
from tools import data

pytest_plugins = ["tests.viewing"]


def landmarks_middle(page):
    """The mean x of the stage's pixels in the landmarks' colour, as a share of its width."""
    return page.locator("#tiles canvas").first.evaluate(
        """canvas => {
            const { width, height } = canvas;
            const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
            let [sum, count] = [0, 0];
            for (let at = 0; at < data.length; at += 4)
                if (data[at] == 78 && data[at + 1] == 230)
                    [sum, count] = [sum + (at / 4) % width, count + 1];
            return sum / count / width;
        }"""
    )


def test_the_page_explains_itself_and_keeps_phases_apart_from_events(studio, page, demo_frames):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    live = studio(demo_frames[0])
    live.play(demo_frames[:60:2])
    expect(page.locator("#events")).to_contain_text("blink")
    assert "mouth_onset" in live.events.values()
    assert "_" not in page.inner_text("#events")
    expect(page.locator("#slow figure", has_text="mouth")).to_contain_text(
        re.compile("(onset|apex)opensmile23")
    )
    expect(page.locator("#figures")).to_contain_text(re.compile(r"\d+ fps .* ms delay"))
    counts = {
        "#slow canvas": 4,
        "#signals .level": 6,
        "#blendshapes .level": 23,
        "#basis canvas": 7,
    }
    for part, count in counts.items():
        expect(page.locator(part)).to_have_count(count)
    for panel in page.locator(".panel").all():
        assert len(panel.locator(".about").first.inner_text().split()) >= 5
    assert re.findall("onset|apex|offset", page.inner_text("#phase-key")) == list(PHASES[1:])
    assert picture_of(page, "#slow canvas")[:, :18].any(), "the scale's numbers"
    expect(page.locator("#no-head")).to_contain_text("needs WebGL")
    assert asked == [live.url, f"{live.url}head"]

    # Each frame's events reach the page, as a message repeats those of the last 2 s.
    for count in range(3, 13, 2):
        live.play([Puppet().pose(blink=shut) for shut in (0, 0, 0, 1, 1, 0, 0, 0)] * 2)
        expect(page.locator("#events li", has_text="blink")).to_have_count(count)
    page.press("#events", "End")
    expect(page.locator("#events li").last).to_be_in_viewport(ratio=0.9)
    expect(page.locator("#events li").first).not_to_be_in_viewport()


def test_the_layers_are_drawn_on_the_face_and_mirror_with_it(studio, page, portrait):
    studio(portrait[:, 160:].copy())
    expect(page.locator("#no-head")).to_be_visible()  # so the mesh's lines have come
    box, (face,) = page.locator("#tiles canvas").bounding_box(), livetrack.detect(portrait[:, 160:])
    scale = min(box["height"], box["width"]) / 480
    offset = (face.landmarks[:, 0].mean() - 240) * scale / box["width"]
    assert landmarks_middle(page) == pytest.approx(0.5 + offset, abs=0.02)
    page.keyboard.press("m")
    assert landmarks_middle(page) == pytest.approx(0.5 - offset, abs=0.02)
    page.keyboard.press("m")

    def middle_of_layer(name):
        """In the frame's pixels. Both pictures are taken of one frame."""
        with_it, without = page.evaluate(
            """id => [0, 1].map(() => {
                const url = document.querySelector("#tiles canvas").toDataURL();
                document.getElementById(id).click();
                return url;
            })""",
            f"show-{name}",
        )
        ys, xs = np.nonzero((decoded(with_it) != decoded(without)).any(axis=2))
        return (
            np.array([xs.mean(), ys.mean()]) - (box["width"] / 2, box["height"] / 2)
        ) / scale + 240

    assert middle_of_layer("mesh") == pytest.approx(face.landmarks[30], abs=20)
    assert middle_of_layer("gaze") == pytest.approx(face.irises.mean(axis=0), abs=15)


@pytest.mark.parametrize("asked_for", [False, True])
def test_the_mesh_is_made_only_for_a_tab_that_watches(
    asked_for, studio, page, portrait, monkeypatch
):
    made, complete = [], MeshGraph.complete
    monkeypatch.setattr(MeshGraph, "complete", lambda *given: made.append(1) or complete(*given))
    live = studio(portrait, mesh=asked_for)
    packet = live.until(lambda packet: packet.insight["meshes"])
    assert ("mesh" in packet.message["faces"][0]) == asked_for
    page.evaluate("Object.defineProperty(document, 'hidden', { value: true })")
    live.until(lambda packet: packet.insight is None)
    made.clear()
    live.wait(0.5)
    assert bool(made) == ("mesh" in live.packet.message["faces"][0]) == asked_for


NOTE_TIMES = """
    const parse = JSON.parse;
    JSON.parse = (text) => ((value) => ((window.lastTime = value.t), value))(parse(text));
"""


def test_a_person_is_chosen_by_click_or_key_and_has_panels_of_their_own(studio, page, portrait):
    def pair(jaw):
        return np.hstack([portrait[:, 170:490], Puppet().pose(jaw=jaw)[:480, 100:420]])

    page.add_init_script(NOTE_TIMES)
    live = studio(pair(0), max_faces=2)
    for picture in [pair(0)] * 7 + [pair(1)] * 5:  # a few at a time, since a tab may skip frames
        live.play([picture] * 3)
        t = live.packet.message["t"]
        page.wait_for_function("t => window.lastTime >= t", arg=t)
    resting, gaping = sorted(live.packet.message["faces"], key=lambda face: face["landmarks"][0])
    box, who = page.locator("#tiles canvas").bounding_box(), page.locator("#slow-panel .who")
    expect(page.locator("#people button")).to_have_count(2)

    def check(face):
        expect(who).to_have_text(f"#{face['id']}")
        expect(level(page, "mouth_open")).to_have_text(
            re.compile(r"0\.0" if face is resting else r"0\.[3-9]|1\.")
        )
        # The line of the mouth's opening, which rises high only in that person's own history
        chart = picture_of(page, "#slow figure:nth-child(2) canvas")
        rows = np.nonzero(np.abs(chart - (184, 230, 78)).sum(axis=2) < 60)[0]
        assert (np.ptp(rows) > 0.25 * len(chart)) == (face is gaping)

    for face, share in ((gaping, 0.75), (resting, 0.25)):
        page.mouse.click(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
        check(face)
    for face, key in ((gaping, "ArrowRight"), (resting, str(resting["id"]))):
        page.keyboard.press(key)
        check(face)
    page.click(f"#people button[value='{gaping['id']}']")
    check(gaping)
    live.until(lambda packet: list(packet.insight["basis"]) == [str(gaping["id"])])
    live.play([pair(0) * (np.arange(640) < 320)[:, None].astype("u1")] * 5)
    expect(who).to_have_text(f"#{resting['id']}")


@pytest.mark.parametrize("size", [(390, 720), (683, 700)])
def test_a_small_window_is_usable_by_keyboard(size, studio, page, portrait):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    live = studio(portrait)
    expect(page.locator("#tiles canvas")).to_be_in_viewport(ratio=0.99)
    assert page.locator("#tiles canvas").bounding_box()["height"] > 280
    assert page.evaluate("document.documentElement.scrollWidth") == size[0]
    controls, reached = page.locator("button:visible, input:visible, #events"), set()
    for _ in range(controls.count()):
        page.keyboard.press("Tab")
        reached.add(controls.evaluate_all("all => all.indexOf(document.activeElement)"))
    assert reached == set(range(controls.count()))
    page.keyboard.press("c")
    page.keyboard.press("Enter")
    expect(page.locator("#prompt")).to_contain_text("Rest your face")
    live.wait(5)
    for move in MOVES[:-1]:
        expect(page.locator("#prompt")).to_contain_text(move)
        page.keyboard.press("n")
    expect(page.locator("#prompt")).to_contain_text(MOVES[-1])  # the longest
    for part in ("#prompt", "#cancel"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    page.keyboard.press("Escape")
    expect(page.locator("#note")).to_have_text("Cancelled, so nothing was saved")


def test_a_trained_object_has_its_own_panels_and_gestures(studio, page, tmp_path):
    folder = data.write_annotated(tmp_path / "kite", kites(8, seed=0))
    assert command("train", folder, "--out", tmp_path / "kite.npz").returncode == 0
    beat = np.interp(range(100), (52, 60, 68, 76), (0, 1, 1, 0))
    frames = [kite(150 + 120j, 1.5, wing, (320, 240))[0] for wing in beat]
    live = studio(frames[0], model=tmp_path / "kite.npz")
    expect(page.locator("h3")).to_have_text(["kite"])
    for part in ("#head-panel", "#signals-panel", "#blendshapes-panel", "#calibrate", "#show-mesh"):
        expect(page.locator(part)).to_be_hidden()
    page.click("#teach")
    for name, part, said in (("kite_apex", ".answer", "built-in"), ("flap", "#prompt", "3...")):
        page.fill("#name", name)
        page.click("#start")
        expect(page.locator(part).first).to_contain_text(said)
    live.play(frames)
    expect(page.locator("#note")).to_contain_text("Taught 'flap'")
    live.play(frames[30:90])
    expect(page.locator("#events li")).to_have_text([re.compile("flap$")])
