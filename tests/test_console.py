"""Arguments, text and signals, which each system hands to a command in its own way."""

import os
import signal
import subprocess
import sys
import threading
import time
from types import SimpleNamespace

import pytest

import livetrack
from livetrack import cli
from livetrack.cli.status import StatusLine
from livetrack.message.writing import Run
from livetrack.outputs.packet import Packet
from tests.support import command, first

WINDOWS = sys.platform == "win32"
# Windows cannot send Ctrl-C to one process, but it can send Ctrl-Break to a group.
OWN_GROUP = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP} if WINDOWS else {}
INTERRUPT = signal.CTRL_BREAK_EVENT if WINDOWS else signal.SIGINT


def test_on_windows_wildcards_are_expanded_and_passwords_are_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("word", "oops")
    for name in ("b.mp4", "a.mp4", "take[1] x.mov", "take1 x.mov"):
        (tmp_path / name).touch()
    kept = ["rtsp://me:pa$$word%word%@cam/a?b", "tcp://*:5556", "$word", "*.avi", "take[1] x.mov"]
    argv = ["livetrack", "*.mp4", "take[1]*", "~/clip.mp4", *kept]
    monkeypatch.setattr(cli, "sys", SimpleNamespace(platform="win32", argv=argv))
    monkeypatch.setattr(cli.console, "print_any_text", lambda: None)
    monkeypatch.setattr(cli.console, "unify_signals", lambda: None)
    monkeypatch.setattr("click.Group.main", lambda _, args: args)
    home = os.path.expanduser("~/clip.mp4")
    assert cli.main() == ["a.mp4", "b.mp4", "take[1] x.mov", home, *kept]


def test_redirected_text_is_utf8_whatever_the_code_page(tmp_path):
    page = {"env": os.environ | {"PYTHONIOENCODING": "cp1252"}, "encoding": "utf-8"}
    assert "壁é.key: give it" in command("keys", tmp_path, "壁é", **page).stdout
    assert "壁é.key exists" in command("keys", tmp_path, "壁é", **page).stderr


def test_run_needs_no_console(spawn, endpoint):
    pythonw = "import sys; sys.stdout = sys.stderr = None; from livetrack.cli import main; main()"
    spawn(sys.executable, "-c", pythonw, "run", "demo", "--bind", endpoint)
    assert first(livetrack.subscribe(endpoint, timeout=30), lambda r: (r.t or 0) > 0.7).faces


@pytest.mark.parametrize("sources", [["demo"], ["demo", "demo"]])
def test_ctrl_break_or_a_closed_terminal_ends_a_run_tidily(spawn, endpoint, sources):
    # As a terminal starts it, even if the tests run under nohup.
    hearing = {"preexec_fn": lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)}
    run = spawn("livetrack", "run", *sources, "--bind", endpoint, **(OWN_GROUP or hearing))
    results = livetrack.subscribe(endpoint, timeout=30)
    first(results, lambda result: result.faces)
    run.send_signal(INTERRUPT if WINDOWS else signal.SIGHUP)
    first(results, lambda result: result.status == "ended")
    assert ("Traceback" in run.communicate(timeout=30)[1], run.returncode) == (False, 0)


def test_a_console_that_takes_no_text_does_not_hold_up_the_frames(monkeypatch):
    writing, resumed, held = threading.Event(), threading.Event(), []

    def write(text):
        writing.set()
        held.append(resumed.wait(5))

    console = SimpleNamespace(isatty=lambda: True, write=write, flush=lambda: None)
    monkeypatch.setattr(sys, "stderr", console)
    line, packet = StatusLine("here"), Packet(Run("camera").message(livetrack.Result(t=0.0)))
    while not writing.is_set():
        line.send(packet)
        time.sleep(0.01)
    line.send(packet)
    resumed.set()
    line.close()
    assert set(held) == {True}
