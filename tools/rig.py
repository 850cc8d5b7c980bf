"""Real network cameras on loopback, made of MediaMTX and ffmpeg, that can be made to fail."""

import socket
import subprocess
import time
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

import psutil

from tools import data

PASSWORD = "hunter2@#"
CLIP = data.CLIPS / "mouth-open.mp4"
_QUICK = "-preset ultrafast -tune zerolatency -g 15"
H264, H265 = f"-c:v libx264 {_QUICK}", f"-c:v libx265 -x265-params log-level=0 {_QUICK}"
LOSSY = f"{H264} -bsf:v noise=drop=not(key)*not(mod(n\\,7))"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for_port(port: int) -> None:
    for _ in range(400):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.025)
    raise TimeoutError(f"nothing listens on port {port}")


def playing(clip: Path = CLIP) -> list[str]:
    return ["ffmpeg", "-v", "error", "-re", "-stream_loop", "-1", "-i", str(clip), "-an"]


class Camera:
    """An RTSP camera that asks its readers for a password. It starts switched off."""

    def __init__(self, folder: Path, method: str = "basic") -> None:
        self._port, self._settings = free_port(), folder / "mediamtx.yml"
        self.name = f"rtsp://127.0.0.1:{self._port}/cam"
        self._settings.write_text(
            (data.SHARED / "mediamtx.yml").read_text().replace("8554", str(self._port))
            + f"rtspAuthMethods: [{method}]\nauthInternalUsers:\n"
            + "- {user: feed, pass: feed, permissions: [{action: publish}]}\n"
            + f"- {{user: me, pass: '{PASSWORD}', permissions: [{{action: read}}]}}\n"
        )
        self._server: subprocess.Popen | None = None
        self._feed: subprocess.Popen | None = None

    def address(self, password: str = PASSWORD) -> str:
        return self.name.replace("//", f"//me:{password}@")

    @property
    def url(self) -> str:
        """As OpenCV itself takes it."""
        return self.address(quote(PASSWORD))

    def serve(self) -> None:
        if self._server is None:
            self._server = _start(["mediamtx", self._settings], cwd=self._settings.parent)
            wait_for_port(self._port)

    def switch_on(self, encoding: str = H264, source: list[str] | None = None) -> Any:
        """Returns the feed's standard input, for a `source` that reads it."""
        self.serve()
        to = self.name.replace("//", "//feed:feed@")
        words = [
            *(source or playing()),
            *encoding.split(),
            "-f",
            "rtsp",
            "-rtsp_transport",
            "tcp",
            to,
        ]
        self._feed = _start(words, stdin=subprocess.PIPE)
        return self._feed.stdin

    def stop_feed(self) -> None:
        _end(self._feed)
        self._feed = None

    def switch_off(self) -> None:
        _end(self._server)
        self._server = None
        self.stop_feed()

    def freeze(self, frozen: bool = True) -> None:
        """Its sockets stay open."""
        for process in filter(None, (self._server, self._feed)):
            handle = psutil.Process(process.pid)
            (handle.suspend if frozen else handle.resume)()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.switch_off()


def _start(words: list, **options: Any) -> subprocess.Popen:
    quiet = subprocess.DEVNULL
    return subprocess.Popen(list(map(str, words)), stdout=quiet, stderr=quiet, **options)


def _end(process: subprocess.Popen | None) -> None:
    if process:
        process.kill()
        process.communicate()
