"""Connects to a network camera, and says why that fails."""

import io
import tempfile
import time
from contextlib import suppress
from functools import partial
from typing import IO

import av
from av.container import InputContainer

from livetrack.capture.address import Address
from livetrack.capture.login import login_for
from livetrack.errors import LoginError, SourceError

# Seconds. Servers are slow to refuse a password, and a try that gave up first would be repeated.
_TIMEOUT = 6.0
_OPTIONS = {
    "timeout": str(round(1e6 * _TIMEOUT)),
    # Probing would hold frames back for seconds, and `nobuffer` would lose the first key frame.
    "analyzeduration": "50000",
    "fpsprobesize": "0",
}
_HTTP_OPTIONS = {"rw_timeout": _OPTIONS["timeout"]}  # which a playlist's segments inherit
_RTSP_OPTIONS = {"rtsp_flags": "prefer_tcp", "allowed_media_types": "video"}
_WEB = {"protocol_whitelist": "http,https,tcp,tls,crypto,httpproxy"}
_HANG_UPS = (av.InvalidDataError, EOFError, ConnectionResetError)


class Camera:
    def __init__(self, address: Address) -> None:
        self._address, self._login = address, login_for(address)
        self._is_rtsp, self._is_hls = address.scheme.startswith("rtsp"), ".m3u8" in address.place
        self._anonymous = f"{address.scheme}://{address.place}"
        self._hang_ups = 0  # in a row, on being sent the login
        self._fetch_error: av.FFmpegError | OSError | None = None  # of a part of a playlist
        self._trust = None
        if address.encrypted:
            from livetrack.capture.certificate import Trust  # ssl is slow to import

            self._trust = Trust(address, _TIMEOUT)

    def connect(self, download: bool = False) -> InputContainer:
        """Spends at most one login that is refused. With `download`, it fetches a whole file."""
        asked, self._fetch_error = time.perf_counter(), None
        try:
            container = self._open(download)
        except (av.FFmpegError, OSError) as error:
            failure = self._failure(error, time.perf_counter() - asked)
        else:
            self._hang_ups = 0
            return container
        # Raised out here, so that no traceback holds FFmpeg's error, which quotes the password.
        raise failure

    def check_parts(self) -> None:
        """Raises SourceError if a playlist was broken off."""
        if error := self._broken_by():
            raise self._failure(error, 0)

    def _broken_by(self) -> av.FFmpegError | OSError | None:
        """What ended a playlist. A segment that is not found may simply have expired."""
        return None if isinstance(self._fetch_error, av.HTTPNotFoundError) else self._fetch_error

    def _options(self) -> dict[str, str]:
        trusted = self._trust.options() if self._trust else {}
        return _OPTIONS | (_RTSP_OPTIONS if self._is_rtsp else _HTTP_OPTIONS) | trusted

    def _open(self, download: bool) -> InputContainer:
        url, options = self._login.url, self._options()
        try:
            if download:
                return av.open(_downloaded(url, options), "r")
            if self._is_hls and ("ca_file" in options or url != self._anonymous):
                fetch = partial(self._fetch, options)
                return av.open(url, container_options={"http_persistent": "0"}, io_open=fetch)
            container = av.open(url, container_options=options)
        except av.FFmpegError as error:
            cause, self._fetch_error = self._fetch_error or error, None
            if self._trust and isinstance(cause, av.error.OSError):
                self._trust.check()
            raise cause from None
        if container.format.name != "hls" or self._is_hls:
            return container
        container.close()
        self._is_hls = True
        return self._open(download)

    def _fetch(self, options: dict[str, str], url: str, _: int, more: dict[str, str]) -> IO[bytes]:
        """A part of a playlist. FFmpeg would forget our certificates, and repeat a bad login.

        It gives nothing on a failure, since PyAV would print an error from here, password and all.
        """
        more.pop("http_persistent", None)
        try:
            if not self._broken_by():
                return _downloaded(url, more | options | _WEB)
        except (av.FFmpegError, OSError) as error:
            self._fetch_error = error
        return io.BytesIO()

    def _failure(self, error: av.FFmpegError | OSError, seconds: float) -> SourceError:
        start, refusal = f"cannot open {self._address.name}", self._login.refusal
        if isinstance(error, av.HTTPUnauthorizedError):
            return LoginError(f"{start}: {refusal} (401)")
        if isinstance(error, av.HTTPForbiddenError):
            return LoginError(f"{start}: {refusal}, or it has locked this machine out (403)")
        if seconds > _TIMEOUT:  # RTSP has no error for it
            return SourceError(f"{start}: the server does not answer")
        # Once could be a camera that is starting up.
        hung_up = isinstance(error, _HANG_UPS) and self._asks_for_the_login()
        self._hang_ups = self._hang_ups + 1 if hung_up else 0
        if self._hang_ups > 1:
            return LoginError(f"{start}: it hangs up on the login; check the user and the password")
        if isinstance(error, av.HTTPNotFoundError | av.HTTPBadRequestError):
            return SourceError(f"{start}: wrong path, or nothing is streaming there yet")
        if isinstance(error, av.InvalidDataError | EOFError):
            return SourceError(f"{start}: the server sends no video; check the port and the path")
        return SourceError(f"{start}: {error.strerror or error}")

    def _asks_for_the_login(self) -> bool:
        """Whether an RTSP server answers properly so long as it is sent none."""
        if self._is_rtsp and self._login.url != self._anonymous:
            with suppress(av.FFmpegError, OSError):
                try:
                    av.open(self._anonymous, container_options=self._options()).close()
                except av.HTTPUnauthorizedError:
                    return True
        return False


def _downloaded(url: str, options: dict[str, str]) -> IO[bytes]:
    """A temporary file. FFmpeg fetches it, with the same login and certificate."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    with av.open(url, "r", "data", None, options | {"raw_packet_size": "65536"}) as download:
        file.writelines(download.demux())
    file.seek(0)
    return file
