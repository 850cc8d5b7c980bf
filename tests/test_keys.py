"""Beyond loopback, only the clients on the list may subscribe."""

import stat

import pytest

import livetrack
from tests.support import command, first
from tools.rig import free_port


def test_only_listed_clients_are_admitted(spawn, endpoint, tmp_path):
    assert command("keys", tmp_path / "k", "wall").returncode == 0
    assert command("keys", tmp_path / "k", "former").returncode == 0
    assert "exists" in command("keys", tmp_path / "k", "wall").stderr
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
