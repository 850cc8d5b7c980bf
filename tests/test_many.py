"""Several cameras on one endpoint, several files at once, and several machines through a proxy."""

import multiprocessing
import os
import shutil
import sys
import time
from contextlib import suppress

import msgpack
import psutil
import pytest
import zmq

import livetrack
from livetrack.limits import MAX_SOURCES
from livetrack.message.writing import Run
from livetrack.pipeline import workers as supervisor
from livetrack.pipeline.settings import Settings
from tests.support import command, first
from tests.test_console import INTERRUPT, OWN_GROUP
from tools.data import ROOT
from tools.rig import free_port


def until_each(results, sources, wanted):
    found = {}
    first(results, lambda r: (wanted(r) and found.update({r.source: r})) or found.keys() >= sources)
    return found


def workers_of(run):
    return [
        child
        for child in psutil.Process(run.pid).children(recursive=True)
        if "spawn_main" in str(child.cmdline())
    ]


def test_each_source_has_a_name_and_a_process_that_is_restarted(spawn, endpoint):
    results = livetrack.subscribe(endpoint, timeout=30)
    run = spawn(
        "livetrack", "run", "demo", "demo", "--name", "door", "--bind", endpoint, **OWN_GROUP
    )
    before = until_each(results, {"door", "demo"}, lambda result: result.faces)
    min(workers_of(run), key=lambda worker: (worker.create_time(), worker.pid)).kill()
    again = first(results, lambda result: result.faces and result.run != before[result.source].run)
    assert again.source == "door"
    workers = workers_of(run)
    run.send_signal(INTERRUPT)
    ended = until_each(results, {"door", "demo"}, lambda result: result.status == "ended")
    assert (ended["demo"].run, run.wait(10)) == (before["demo"].run, 0)
    assert (len(workers), psutil.wait_procs(workers, 10)[1]) == (2, [])


def survivors_of_killing(run):
    workers, children = workers_of(run), psutil.Process(run.pid).children(recursive=True)
    assert len(workers) == 2
    workers[0].parent().kill()
    deadline = time.perf_counter() + 10
    while (alive := list(filter(is_alive, children))) and time.perf_counter() < deadline:
        time.sleep(0.05)
    for child in alive:
        child.kill()
    return alive


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_workers_do_not_outlive_a_killed_parent(spawn, endpoint):
    run = spawn("livetrack", "run", "demo", "demo", "--bind", endpoint)
    until_each(livetrack.subscribe(endpoint, timeout=30), {"demo", "demo (2)"}, lambda r: r.faces)
    assert survivors_of_killing(run) == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe in a folder")
def test_nor_do_workers_that_are_stuck(spawn, endpoint, tmp_path):
    os.mkfifo(model := tmp_path / "model.npz")  # opening it blocks, as a lost network disk does
    run = spawn("livetrack", "run", "demo", "demo", "--model", model, "--bind", endpoint)
    until_each(livetrack.subscribe(endpoint, timeout=30), {"demo", "demo (2)"}, lambda r: True)
    assert survivors_of_killing(run) == []


def test_the_most_sources_are_within_what_windows_can_wait_on(monkeypatch):
    def wait(pipes, timeout, real=supervisor.wait):
        assert len(pipes) <= 63
        return real(pipes, timeout)

    monkeypatch.setattr(supervisor, "wait", wait)
    readers, writers = zip(*(multiprocessing.Pipe() for _ in range(MAX_SOURCES)), strict=True)
    for index in (0, -1):
        writers[index].send("a packet")
    assert set(supervisor._ready(list(readers), 1)) == {readers[0], readers[-1]}


def test_one_bad_source_does_not_stop_the_others(spawn, endpoint, video, tmp_path):
    (tmp_path / "bad.mp4").write_text("not a video")
    listen = spawn("livetrack", "listen", endpoint)
    assert "waiting" in listen.stderr.readline()
    done = command("run", tmp_path / "bad.mp4", video, "--bind", endpoint)
    assert (done.returncode, "bad.mp4 is not a video" in done.stderr) == (1, True)
    assert '"demo.mp4" frame 44' in listen.communicate(timeout=30)[0]


def test_the_viewer_is_told_why_a_source_failed(tmp_path):
    (tmp_path / "bad.mp4").write_text("not a video")
    sources, packets = {"bad": str(tmp_path / "bad.mp4")}, []
    with pytest.raises(livetrack.LivetrackError, match="could not track bad"):
        packets.extend(
            supervisor.track_many(sources, Settings(None, 1, None, 60, 0, False), tuple, bool)
        )
    assert "bad.mp4 is not a video" in packets[-1].failure


def test_listen_waits_for_a_source_that_speaks_only_after_another_has_ended(spawn, endpoint):
    with zmq.Context() as context, context.socket(zmq.XPUB) as socket:
        socket.bind(endpoint)
        listen = spawn("livetrack", "listen", endpoint)
        socket.recv()  # its subscription
        for source, status in (("bad", "ended"), ("good", "connecting"), ("good", "ended")):
            socket.send(msgpack.packb(Run(source).message(livetrack.Result(status=status))))
            time.sleep(0.2)
        assert listen.communicate(timeout=30)[0].splitlines()[-1] == '"good" ended'


def test_track_takes_many_files_and_goes_on_past_a_bad_one(video, tmp_path):
    files = [shutil.copy(video, tmp_path / name) for name in ("a.mp4", "b.mp4")]
    (tmp_path / "bad.mp4").touch()
    assert "put {name} in --out" in command("track", *files, "--out", tmp_path / "x.csv").stderr
    done = command("track", tmp_path / "bad.mp4", *files, "--out", tmp_path / "out" / "{name}.csv")
    assert (done.returncode, "bad.mp4 is empty" in done.stderr) == (1, True)
    a, b = (path.read_text() for path in (tmp_path / "out").iterdir())
    assert (a == b, a.count("\n")) == (True, 46)


def test_publishers_feed_one_subscriber_through_the_proxy(spawn, endpoint):
    sources = [f"tcp://127.0.0.1:{free_port()}" for _ in range(2)]
    spawn(sys.executable, ROOT / "examples" / "proxy.py", endpoint, *sources)
    for name, source in zip("ab", sources, strict=True):
        spawn("livetrack", "run", "demo", "--name", name, "--bind", source)
    found = until_each(livetrack.subscribe(endpoint, timeout=30), {"a", "b"}, lambda r: r.faces)
    assert found["a"].run != found["b"].run
