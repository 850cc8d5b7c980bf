"""The viewer says whether what it shows is live."""

import re
import shutil
import signal
import time

from playwright.sync_api import expect

from livetrack.errors import SourceError
from livetrack.message.writing import to_message
from livetrack.result import Result
from tests.support import write_video
from tests.viewing import MARKUP, by_hand
from tools import data

pytest_plugins = ["tests.viewing"]


def expect_state(page, state, words):
    expect(page.locator("#status")).to_have_text(state)
    expect(page.locator("#tiles figure:has([aria-pressed=true]) .veil")).to_contain_text(words)
    expect(page.locator("#figures")).to_be_empty()
    for part in ("#tiles figure:has([aria-pressed=true]) canvas", "#slow-panel"):
        expect(page.locator(part)).to_have_css("opacity", "0.35")


def test_silence_is_shown_within_two_seconds(studio, page, portrait):
    message = studio(portrait).until(lambda packet: packet.image is not None).message
    page.clock.install()
    send = by_hand(page)
    page.clock.pause_at(time.time() + 600)
    send(message)
    expect(page.locator("#status")).to_have_text("live")
    for state in ("live", "stale"):
        page.clock.run_for(1000)
        assert page.inner_text("#status") == state


def test_a_task_outlasts_a_busy_process_but_not_its_restart(studio, page, portrait):
    live = studio(portrait)
    page.keyboard.press("c")
    page.keyboard.press("Enter")
    packet, send = live.until(lambda packet: packet.insight["task"]), by_hand(page)
    send(packet.message | packet.insight)
    from_parent = to_message(Result(status="reconnecting", source="studio"))
    send(from_parent | {"run": packet.message["run"]})
    expect(page.locator("#status")).to_have_text("reconnecting")
    expect(page.locator("#prompt")).to_have_text("Waiting for the tracker.")
    expect(page.locator("#outcome")).to_be_hidden()
    send(from_parent | {"run": "another"})
    expect(page.locator("#note")).to_contain_text("Calibrating was cut short")


def test_a_stall_and_a_crash_are_told_apart_and_nothing_starts_later(serve, page, endpoint):
    port, run = serve("--view-at", "demo", "--name", MARKUP)
    page.goto(f"http://localhost:{port}")
    expect(page.locator("#source")).to_have_text(MARKUP)
    expect(page.locator("#figures")).to_contain_text("fps")
    page.click("#full")
    page.wait_for_function("() => document.fullscreenElement")
    page.click("#teach")
    page.fill("#name", "late")
    run.send_signal(signal.SIGSTOP)
    stopped = time.perf_counter()
    page.keyboard.press("Enter")
    expect_state(page, "stale", "No frame has come")
    page.wait_for_timeout(1000 * max(stopped + 3.2 - time.perf_counter(), 0))
    run.send_signal(signal.SIGCONT)
    expect(page.locator("#lesson .answer")).to_contain_text(re.compile("nothing was", re.I))
    expect(page.locator("#status")).to_have_text("live")
    expect(page.locator("#task")).to_be_hidden()

    page.keyboard.press("Escape")
    run.kill()
    expect_state(page, "offline", "crashed")
    page.click("#reset")
    expect(page.locator("#note")).to_contain_text("not live (offline)")
    serve("--view-at", "demo", port=port)
    expect(page.locator("#source")).to_have_text("demo")
    expect(page.locator("#status")).to_have_text("live")
    assert page.locator("img").count() == 0


def test_a_lost_camera_an_end_and_a_failure_each_say_so(studio, page, portrait):
    live = studio(portrait)
    live.picture = SourceError(MARKUP)
    expect_state(page, "reconnecting", MARKUP)
    live.close()
    expect_state(page, "ended", "has ended")
    studio(portrait).picture = MemoryError("rtsp://me:secret@camera")
    expect_state(page, "failed", "failed: MemoryError")
    assert "secret" not in page.content()


def test_several_sources_share_the_page_and_the_gestures(serve, page, portrait, tmp_path):
    clip = write_video(tmp_path / "short.mp4", [portrait] * 5)
    port, _ = serve("--view-at", "demo", "demo", clip, "--gestures", "new.npz")
    page.goto(f"http://127.0.0.1:{port}")
    expect(page.locator("#tiles figure")).to_have_count(3)
    page.click("#tiles button:text('short.mp4')")
    expect_state(page, "ended", "has ended")
    page.reload()
    for name in ("short.mp4", "demo", "demo (2)"):
        page.get_by_role("button", name=name, exact=True).click()
        expect(page.locator("#source")).to_have_text(name)
        expect(page.locator("#status")).to_have_text("live" if "demo" in name else "ended")
        expect(page.locator("#basis canvas")).to_have_count(7 if "demo" in name else 0)
    page.click("#reset")
    expect(page.locator("#note")).to_contain_text("Took this as the neutral face")

    shutil.copy(data.ROOT / "tests" / "stored" / "gestures-v1.npz", tmp_path / "copy")
    (tmp_path / "copy").rename(tmp_path / "new.npz")
    page.click("#teach")
    expect(page.locator("#gestures li")).to_have_text(["smileDelete"])
    page.dblclick("#gestures button")
    expect(page.locator("#lesson .answer")).to_have_text("Deleted 'smile'")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="demo", exact=True).click()
    page.click("#teach")
    expect(page.locator("#library")).to_contain_text("None yet")
