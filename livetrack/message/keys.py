"""CURVE: a server's key, its clients' keys, and the list of those who are allowed in."""

import json
import os
import re
import threading
from contextlib import suppress
from pathlib import Path

import zmq
from zmq.utils import z85

from livetrack.errors import LivetrackError, OutputError

FORMAT_VERSION = 1
SERVER, ALLOWED = "server.key", "allowed.txt"


def make_keys(folder: Path, clients: list[str]) -> list[Path]:
    """Adds to a folder, and never replaces a key. Returns the clients' files."""
    paths = [folder / f"{name}.key" for name in clients]
    folded = [name.casefold() for name in clients]  # Windows and macOS ignore a file name's case
    for name, path in zip(clients, paths, strict=True):
        if not re.fullmatch(r"\w[\w.-]{0,63}", name) or path.name.casefold() == SERVER:
            raise OutputError(f"{name!r} cannot name a client: give a plain word")
        if path.exists() or folded.count(name.casefold()) > 1:
            raise OutputError(f"{path} exists; choose another name for the client")
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        if not (folder / SERVER).exists():
            _write_key(folder / SERVER)
        (server,) = _read_key(folder / SERVER, "public")
        with (folder / ALLOWED).open("a", encoding=_encoding_of(folder / ALLOWED)) as allowed:
            for path in paths:
                allowed.write(f"\n{_write_key(path, server=server.decode())} {path.stem}\n")
    except OSError as error:
        raise OutputError(f"cannot write keys in {folder}: {error.strerror}") from None
    return paths


def _write_key(path: Path, **more: str) -> str:
    public, secret = (key.decode() for key in zmq.curve_keypair())
    with open(path, "x", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        json.dump({"v": FORMAT_VERSION, "public": public, "secret": secret} | more, file, indent=1)
    return public


def _read_key(path: Path, *fields: str) -> list[bytes]:
    try:
        contents = json.loads(path.read_bytes())
        if contents["v"] > FORMAT_VERSION:
            raise LivetrackError(f"{path} has format version {contents['v']}: upgrade livetrack")
        keys = [contents[field].encode() for field in fields]
        if all(len(z85.decode(key)) == 32 for key in keys):
            return keys
    except OSError as error:
        raise LivetrackError(f"cannot read the key {path}: {error.strerror}") from None
    except (AttributeError, LookupError, TypeError, ValueError):
        pass
    kind = "client" if "server" in fields else "server"
    raise LivetrackError(f"{path} is not a {kind}'s key from `livetrack keys`")


def secure_server(socket: zmq.Socket, folder: Path) -> None:
    socket.curve_publickey, socket.curve_secretkey = _read_key(folder / SERVER, "public", "secret")
    socket.curve_server, socket.zap_domain = True, b"livetrack"


def secure_client(socket: zmq.Socket, path: Path) -> None:
    keys = _read_key(path, "public", "secret", "server")
    socket.curve_publickey, socket.curve_secretkey, socket.curve_serverkey = keys


def start_admitting(context: zmq.Context, folder: Path) -> None:
    """Answers ZeroMQ's question about each client (ZAP) until the context is terminated.

    Without this, a CURVE server admits every client. pyzmq's own authenticator needs an event
    loop of a kind that Windows does not give it.
    """
    questions, allowed = context.socket(zmq.REP), folder / ALLOWED
    questions.linger = 0
    questions.bind("inproc://zeromq.zap.01")

    def answer() -> None:
        with questions, suppress(zmq.ContextTerminated):
            while True:
                version, request, *_, mechanism, key = questions.recv_multipart()
                admitted = mechanism == b"CURVE" and z85.encode(key).decode() in _allowed(allowed)
                status = b"200" if admitted else b"400"
                questions.send_multipart([version, request, status, b"", b"", b""])

    threading.Thread(target=answer, name="livetrack keys", daemon=True).start()


def _allowed(path: Path) -> set[str]:
    """Read at each connection, so that a client is added or struck off without a restart."""
    try:
        lines = path.read_text(_encoding_of(path), "replace").splitlines()
    except (OSError, UnicodeError):
        return set()
    return {words[0] for words in map(str.split, lines) if words}


def _encoding_of(path: Path) -> str:
    """PowerShell's > writes UTF-16."""
    return json.detect_encoding(path.read_bytes()) if path.exists() else "utf-8"
