"""Hosts and ports."""

import ipaddress
import socket
from typing import NamedTuple

from livetrack.errors import OutputError


class HostPort(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


def unblocked_socket(address: HostPort) -> socket.socket:
    """A UDP socket of that address's family, which never blocks."""
    # The programs that read these formats listen on IPv4.
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    unblocked = socket.socket(family, socket.SOCK_DGRAM)
    unblocked.setblocking(False)
    return unblocked


def datagram_socket(to: HostPort) -> socket.socket:
    """Connected, so that a send tells when nobody listens; and never blocking."""
    try:
        sender = unblocked_socket(to)
        sender.connect(to)
    except (OSError, TypeError) as error:
        raise OutputError(f"cannot send to {to}: {error}") from None
    return sender
