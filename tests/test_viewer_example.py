"""examples/page.html and the WebSocket, in a real browser."""

import json
import signal
import sys

import pytest
from playwright.sync_api import expect
from websockets import InvalidStatus
from websockets.sync.client import connect

from livetrack.gestures.file import read_examples, write_examples
from tools.data import ROOT
from tools.rig import free_port, wait_for_port

pytest_plugins = ["tests.viewing"]


def test_it_reconnects_and_shows_its_state_and_each_event(serve, page, spawn, tmp_path):
    stored = read_examples(ROOT / "tests" / "stored" / "gestures-v1.npz")
    write_examples(tmp_path / "g.npz", {"big_smile": stored["smile"]})
    site, port, state = free_port(), free_port(), page.locator("#state")
    spawn(sys.executable, "-m", "http.server", "-b", "127.0.0.1", site, cwd=ROOT / "examples")
    wait_for_port(site)
    page.goto(f"http://127.0.0.1:{site}/page.html?port={port}")
    page.evaluate(
        """() => {
            window.shown = [];
            const note = () => shown.push(last.textContent);
            new MutationObserver(note).observe(last, { childList: true });
        }"""
    )
    expect(state).to_contain_text("offline")
    allowed = ("--allow-origin", f"http://127.0.0.1:{site}/")
    _, run = serve("--websocket", "demo", "--gestures", "g.npz", *allowed, port=port)
    expect(state).to_have_text("live")
    page.wait_for_function("() => shown.includes('big_smile')", timeout=60_000)
    assert [name for name in page.evaluate("shown") if name.startswith("mouth_")] == []
    with pytest.raises(InvalidStatus, match="403"):
        connect(f"ws://127.0.0.1:{port}", origin="http://site.test", proxy=None)
    with connect(f"ws://127.0.0.1:{port}", proxy=None) as program:
        assert json.loads(program.recv(30))["source"] == "demo"
    run.send_signal(signal.SIGSTOP)
    expect(state).to_have_text("stale")
    expect(page.locator("#head")).to_have_css("opacity", "0.3")
    run.kill()
    expect(state).to_contain_text("offline")
