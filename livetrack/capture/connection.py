"""One connection to a network camera: why it fails to open, and the packets that it sends."""

import tempfile
import threading
import time
from collections.abc import Generator
from contextlib import suppress
from queue import Empty, Full, Queue
from typing import IO

import av
from av.container import InputContainer

from livetrack.capture.address import Address
from livetrack.capture.login import login_for
from livetrack.errors import LoginError, SourceError

# Seconds. Servers are slow to refuse a password, and a try that gave up first would be repeated.
_TIMEOUT = 6.0
_AHEAD = 64  # packets, which hide the wait for an HLS stream's next segment
_OPTIONS = {
    "timeout": str(round(1e6 * _TIMEOUT)),
    # Probing would hold frames back for seconds, and `nobuffer` would lose the first key frame.
    "analyzeduration": "50000",
    "fpsprobesize": "0",
}
_WEB = "http,https,tcp,tls,crypto,httpproxy"
_HTTP_OPTIONS = {"rw_timeout": _OPTIONS["timeout"]}  # which a playlist's segments inherit
_RTSP_OPTIONS = {"rtsp_flags": "prefer_tcp", "allowed_media_types": "video"}


class Camera:
    def __init__(self, address: Address) -> None:
        self._address, self._login = address, login_for(address)
        rtsp = address.scheme.startswith("rtsp")
        self._options = _OPTIONS | (_RTSP_OPTIONS if rtsp else _HTTP_OPTIONS)
        self._trust = None
        if address.encrypted:
            from livetrack.capture.certificate import Trust  # ssl is slow to import

            self._trust = Trust(address, _TIMEOUT)

    def connect(self, download: bool = False) -> InputContainer:
        """Spends at most one login. With `download`, it fetches the whole file first."""
        asked = time.perf_counter()
        try:
            try:
                options = self._options | (self._trust.options() if self._trust else {})
                return _open(self._login.url, options, download)
            except av.error.OSError as error:
                if self._trust and not isinstance(error, ConnectionRefusedError | TimeoutError):
                    self._trust.check()
                raise
        except (av.FFmpegError, OSError) as error:
            refused = isinstance(error, av.HTTPUnauthorizedError | av.HTTPForbiddenError)
            kind, cause = LoginError if refused else SourceError, self._cause(error)
            if not refused and time.perf_counter() - asked > _TIMEOUT:  # RTSP has no error for it
                cause = "the server does not answer"
        # Raised out here, so that no traceback holds FFmpeg's error, which quotes the password.
        raise kind(f"cannot open {self._address.name}: {cause}")

    def _cause(self, error: av.FFmpegError | OSError) -> str:
        match error:
            case av.HTTPUnauthorizedError():
                return f"{self._login.refusal} (401)"
            case av.HTTPForbiddenError():
                return f"{self._login.refusal}, or it has locked this machine out (403)"
            case av.HTTPNotFoundError() | av.HTTPBadRequestError():
                return "wrong path, or nothing is streaming there yet"
            case av.InvalidDataError() | EOFError():
                return "the server sends no video; check the port and the path"
        return error.strerror or str(error)


def _open(url: str, options: dict[str, str], download: bool) -> InputContainer:
    if download:
        return av.open(_downloaded(url, options), "r")
    if "ca_file" not in options or ".m3u8" not in url:
        return av.open(url, container_options=options)

    # FFmpeg would not check a playlist's segments against the certificates that it is given.
    def fetch(part: str, _flags: int, more: dict[str, str]) -> IO[bytes]:
        more.pop("http_persistent", None)
        return _downloaded(part, more | options | {"protocol_whitelist": _WEB})

    return av.open(url, container_options={"http_persistent": "0"}, io_open=fetch)


def _downloaded(url: str, options: dict[str, str]) -> IO[bytes]:
    """A temporary file. FFmpeg fetches it, with the same login and certificate."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    with av.open(url, "r", "data", None, options | {"raw_packet_size": "65536"}) as download:
        file.writelines(download.demux())
    file.seek(0)
    return file


def packets(
    container: InputContainer, video: av.VideoStream, patience: float
) -> Generator[av.Packet, None, None]:
    """Until the stream ends. Raises ConnectionError if it fails, or is silent for `patience`.

    A read cannot be interrupted, so a thread makes it. That thread closes the container.
    """
    queue: Queue[av.Packet | bool] = Queue(_AHEAD)  # the last item says whether it ended well
    abandoned = threading.Event()

    def put(item: av.Packet | bool) -> bool:
        while not abandoned.is_set():
            with suppress(Full):
                queue.put(item, timeout=0.2)
                return True
        return False

    def read() -> None:
        whole = False
        with container:
            with suppress(av.FFmpegError):
                whole = all(map(put, container.demux(video)))
            put(whole)
            abandoned.wait()  # until then, the decoder is in use

    threading.Thread(target=read, name="livetrack stream", daemon=True).start()
    try:
        while isinstance(item := _next(queue, patience), av.Packet):
            yield item
        if not item:
            raise ConnectionError
    finally:
        abandoned.set()


def _next(queue: "Queue[av.Packet | bool]", patience: float) -> av.Packet | bool:
    # In two waits, since the first runs out while this process is suspended.
    for _ in range(2):
        with suppress(Empty):
            return queue.get(timeout=patience / 2)
    return False
