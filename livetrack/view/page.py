"""The viewer's page and its 3D head, as HTTP responses."""

import base64
import hashlib
from collections.abc import Callable
from functools import cache
from http import HTTPStatus
from pathlib import Path

from websockets import Headers, Response

_STATIC = Path(__file__).with_name("static")
_SCRIPTS = ("dom", "overlay", "source", "shaders", "head", "charts", "panels", "tasks", "main")


def response_to(path: str) -> Response | None:
    """None if there is no such page."""
    if path not in _FILES:
        return None
    body, headers = _FILES[path]()
    always = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer", "Connection": "close"}
    headers = headers | always | {"Content-Length": str(len(body))}
    return Response(HTTPStatus.OK, HTTPStatus.OK.phrase, Headers(headers), body)


@cache
def _page() -> tuple[bytes, dict[str, str]]:
    """One file, so that one token opens it; and the policy that lets nothing else run."""
    style = (_STATIC / "style.css").read_text("utf-8")
    script = "".join((_STATIC / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    page = (_STATIC / "index.html").read_text("utf-8")
    page = page.replace("/* style */", style).replace("/* script */", script)
    style_hash, script_hash = (
        base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
        for text in (style, script)
    )
    policy = (
        f"default-src 'none'; style-src 'sha256-{style_hash}'; script-src 'sha256-{script_hash}'; "
        "connect-src 'self'; img-src data:; frame-ancestors 'none'"
    )
    headers = {"Content-Type": "text/html; charset=utf-8", "Content-Security-Policy": policy}
    return page.encode(), headers


def _head() -> tuple[bytes, dict[str, str]]:
    headers = {"Content-Type": "application/json", "Content-Encoding": "gzip"}
    return (_STATIC / "head.json.gz").read_bytes(), headers


_FILES: dict[str, Callable[[], tuple[bytes, dict[str, str]]]] = {"/": _page, "/head": _head}
