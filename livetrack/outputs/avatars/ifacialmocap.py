"""The text that the iPhone app iFacialMocap sends. Like the app's picture, it is mirrored."""

import re
from contextlib import suppress
from operator import itemgetter

from livetrack.errors import OutputError
from livetrack.outputs.avatars.puppet import ARKIT, Puppet
from livetrack.outputs.network import HostPort, datagram_socket, is_loopback, unblocked_socket
from livetrack.outputs.packet import Packet

_GREETING = b"iFacialMocap_sahuasouryya9218sauhuiayeta91555dy3719"
_READS_IN_A_FRAME = 16
_NAMES = ARKIT[::-1]  # some receivers skip the first, so let it be `tongueOut`, which is always 0
_TURNS = "=head#%.3f,%.3f,%.3f,%.4f,%.4f,%.4f|rightEye#%.3f,%.3f,0|leftEye#%.3f,%.3f,0|"


def _mirrored(name: str) -> str:
    """One of a pair ends in _L or _R. A movement to one side keeps the whole word."""
    part, side = re.findall("(.*?)(Left|Right)?$", name)[0]
    if part in ("jaw", "mouth"):
        return part + {"Left": "Right", "Right": "Left"}[side]
    return part + {"Left": "_R", "Right": "_L", "": ""}[side]


def _pattern(separator: str) -> bytes:
    return ("".join(f"{_mirrored(name)}{separator}%d|" for name in _NAMES) + _TURNS).encode()


_VERSION_1, _VERSION_2 = _pattern("-"), _pattern("&")


class IFacialMocap:
    """Sends without being asked, since a receiver on this machine holds the app's port itself."""

    def __init__(self, to: HostPort) -> None:
        self.name, self._socket = f"iFacialMocap at {to}", datagram_socket(to)
        self._frames = _Frames()

    def send(self, packet: Packet) -> None:
        if frame := self._frames.text(packet, _VERSION_1):
            self._socket.send(frame)

    def close(self) -> None:
        self._socket.close()


class Phone:
    """Waits for a greeting as the app does, and sends to the last who greeted."""

    def __init__(self, at: HostPort, insecure: bool) -> None:
        if not (is_loopback(at.host) or insecure):
            raise OutputError(
                f"--ifacialmocap-at {at} would send the face to anyone who asks: add --insecure"
            )
        self.name, self._socket = f"iFacialMocap at {at}", unblocked_socket(at)
        try:
            self._socket.bind(at)
        except OSError as error:
            self._socket.close()
            raise OutputError(
                f"cannot listen on {at}: {error.strerror}. "
                "A receiver on this machine needs only --ifacialmocap"
            ) from None
        self._frames, self._pattern = _Frames(), _VERSION_1
        self._receiver: tuple[str, int] | None = None

    def send(self, packet: Packet) -> None:
        # Windows reports here that an earlier frame found nobody.
        with suppress(BlockingIOError, ConnectionResetError):
            for _ in range(_READS_IN_A_FRAME):
                text, sender = self._socket.recvfrom(65535)
                if _GREETING in text:
                    self._receiver = self._reply_address(*sender[:2])
                    self._pattern = _VERSION_2 if b"sendDataVersion=v2" in text else _VERSION_1
        frame = self._frames.text(packet, self._pattern)
        if frame and self._receiver:
            self._socket.sendto(frame, self._receiver)

    def _reply_address(self, host: str, port: int) -> tuple[str, int]:
        """The app's own port on that host; or, if we hold that, the port that the greeting left."""
        own_host, own_port = self._socket.getsockname()[:2]
        held = host == own_host or (own_host in ("0.0.0.0", "::") and is_loopback(host))
        return host, port if held else own_port

    def close(self) -> None:
        self._socket.close()


class _Frames:
    def __init__(self) -> None:
        self._puppet, self._shapes = Puppet(), itemgetter(*_NAMES)

    def text(self, packet: Packet, pattern: bytes) -> bytes | None:
        if not (act := self._puppet.act(packet.message)):
            return None
        (yaw, pitch, roll), (x, y, z), (eye_yaw, eye_pitch) = act.turn, act.place, act.look
        # x is to the person's right, y is up, and z is the way that they face.
        head, eye = (-pitch, -yaw, -roll, -x / 100, -y / 100, -z / 100), (-eye_pitch, -eye_yaw)
        weights = [int(100 * level + 0.5) if level else 0 for level in self._shapes(act.levels)]
        return pattern % (*weights, *head, *eye, *eye)
