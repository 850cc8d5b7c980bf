"""Keeps LSL's streams on this machine.

liblsl's settings can stop its multicast, but it serves data on every interface whatever they say.
So its sockets are tied to the loopback interface as soon as it has opened them.
"""

import configparser
import io
import os
import socket
import stat
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from livetrack.errors import OutputError

_HOST = "127.0.0.1"
_FILES = ("lsl_api.cfg", "~/lsl_api/lsl_api.cfg", "/etc/lsl_api/lsl_api.cfg")  # liblsl's search
_NO_MULTICAST = {
    "ports": {"IPv6": "disable"},
    "multicast": {"ResolveScope": "machine", "MachineAddresses": "{}", "AddressesOverride": "{}"},
}


class Loopback:
    """Make it before any other use of `pylsl`, which reads its settings once."""

    def __init__(self, pylsl: Any) -> None:
        self._queries = socket.socket(type=socket.SOCK_DGRAM)
        try:
            _tie(self._queries)
        except OSError:
            self._queries.close()
            raise OutputError(
                "on this system anyone on the network could read --lsl's streams: add --insecure"
            ) from None
        try:
            settings, text = _settings(), io.StringIO()
            ports = settings["ports"]
            first = ports.getint("BasePort", 16572)
            self._ports = frozenset(range(first, first + ports.getint("PortRange", 32)))
            self._queries.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, True)
            self._queries.bind((_HOST, ports.getint("MulticastPort", 16571)))
        except (configparser.Error, OSError, OverflowError, ValueError) as error:
            self._queries.close()
            raise OutputError(f"--lsl cannot use LSL's settings (lsl_api.cfg): {error}") from None
        settings.write(text)
        pylsl.set_config_content(text.getvalue())
        threading.Thread(target=self._pass_queries_on, name="lsl queries", daemon=True).start()

    def confine(self, outlet: Any) -> None:
        info = ElementTree.fromstring(outlet.get_info().as_xml())
        data, service = (int(info.findtext(f"v4{use}_port", "")) for use in ("data", "service"))
        _tie_own(socket.SOCK_STREAM, data)
        _tie_own(socket.SOCK_DGRAM, service)
        self._ports |= {service}

    def _pass_queries_on(self) -> None:
        """A query to 127.0.0.1 reaches one socket, so this one hands it to every stream here."""
        with suppress(OSError):
            while query := self._queries.recv(65535):
                for port in self._ports:
                    self._queries.sendto(query, (_HOST, port))

    def close(self) -> None:
        with suppress(OSError):  # it is not connected, but this wakes the thread all the same
            self._queries.shutdown(socket.SHUT_RDWR)
        self._queries.close()


def _tie(each: socket.socket) -> None:
    if sys.platform != "linux":
        raise OSError("only Linux can tie an open socket to an interface")
    each.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")


def _tie_own(kind: int, port: int) -> None:
    """Find the socket with which this process listens on that port of every interface."""
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        with suppress(OSError):  # another thread may have closed it
            if stat.S_ISSOCK(os.fstat(descriptor).st_mode):
                with socket.socket(fileno=os.dup(descriptor)) as each:
                    if (each.type, each.getsockname()) == (kind, ("0.0.0.0", port)):
                        _tie(each)
                        return
    raise OutputError("--lsl's streams could not be kept on this machine")


def _settings() -> configparser.ConfigParser:
    """The user's own, such as a lab's SessionID, with the multicast taken out."""
    settings = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=";")
    settings.optionxform = str  # type: ignore[assignment, method-assign]
    settings.read_dict({"log": {"level": "-2"}})  # errors only
    paths = (Path(name).expanduser() for name in (os.environ.get("LSLAPICFG", ""), *_FILES))
    settings.read([path for path in paths if path.is_file()][:1], "utf-8-sig")
    settings.read_dict(_NO_MULTICAST)
    return settings
