"""Beyond loopback, only the clients on the list may subscribe."""

import asyncio
import stat
import sys
from contextlib import closing, suppress

import pytest

import livetrack
from livetrack.message.keys import make_keys
from livetrack.message.writing import Run
from livetrack.outputs.packet import Packet
from livetrack.outputs.publisher import Publisher
from tests.support import command, first
from tools.rig import free_port


def test_only_listed_clients_are_admitted(spawn, endpoint, tmp_path):
    assert command("keys", tmp_path / "k", "wall").returncode == 0
    assert command("keys", tmp_path / "k", "former").returncode == 0
    assert "exists" in command("keys", tmp_path / "k", "wall").stderr
    if sys.platform != "win32":  # where a file takes its folder's permissions
        assert stat.S_IMODE((tmp_path / "k" / "server.key").stat().st_mode) == 0o600
    allowed = tmp_path / "k" / "allowed.txt"
    allowed.write_text(
        "\r\n".join(x for x in allowed.read_text().splitlines() if "former" not in x)
    )

    keys = (tmp_path / "k" / "former.key", None)
    refused = [livetrack.subscribe(endpoint, timeout=0.1, key=key) for key in keys]
    spawn("livetrack", "run", "demo", "--bind", endpoint, "--keys", tmp_path / "k")
    admitted = livetrack.subscribe(endpoint, timeout=30, key=tmp_path / "k" / "wall.key")
    assert first(admitted, lambda result: (result.t or 0) > 1).faces
    for subscription in refused:
        with pytest.raises(TimeoutError):
            next(subscription)
    assert (
        "face 1"
        in command("listen", endpoint, "--count", 1, "--key", tmp_path / "k" / "wall.key").stdout
    )


def hears(publisher, key, tries):
    with livetrack.subscribe(publisher.name, timeout=0.02, key=key) as results:
        for _ in range(tries):
            publisher.send(Packet(Run("camera").message(livetrack.Result(t=0.0))))
            with suppress(TimeoutError):
                return next(results).source == "camera"
    return False


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_list_works_as_windows_saves_it_and_without_an_event_loop(
    tmp_path, monkeypatch, encoding
):
    # Windows's default loop cannot watch a ZeroMQ socket.
    monkeypatch.delattr(asyncio.selector_events.BaseSelectorEventLoop, "add_reader")
    (wall,), allowed = make_keys(tmp_path, ["wall"]), tmp_path / "allowed.txt"
    allowed.write_bytes(allowed.read_text().strip().encode(encoding))
    with closing(Publisher("tcp://127.0.0.1:*", tmp_path)) as publisher:
        (later,) = make_keys(tmp_path, ["later"])
        assert hears(publisher, wall, 500)
        assert hears(publisher, later, 500)
        allowed.unlink()
        assert not hears(publisher, wall, 15)


def test_names_that_differ_only_in_case_are_refused_before_anything_is_written(tmp_path):
    with pytest.raises(livetrack.OutputError, match="choose another name"):
        make_keys(tmp_path, ["wall", "Wall"])
    assert list(tmp_path.iterdir()) == []


def test_a_file_that_is_not_a_clients_key_is_named(endpoint, tmp_path):
    command("keys", tmp_path)
    for name, cause in (
        ("server.key", "not a client's key"),
        ("allowed.txt", "not a"),
        ("x", "No such"),
    ):
        with pytest.raises(livetrack.LivetrackError, match=cause):
            livetrack.subscribe(endpoint, key=tmp_path / name)


@pytest.mark.parametrize("host", ["*", "0.0.0.0"])
def test_binding_elsewhere_needs_keys_or_a_flag(host):
    done = command("run", "demo", "--bind", f"tcp://{host}:{free_port()}")
    assert (done.returncode, "--keys FOLDER" in done.stderr) == (1, True)
