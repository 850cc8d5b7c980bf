"""OpenCV gives no cause when a stream fails to open, so this asks the server again."""

import base64
import http.client
import socket
import ssl
from urllib import request
from urllib.parse import quote, urlsplit

from livetrack.capture.address import Address
from livetrack.errors import LoginError, SourceError

_REFUSAL_DELAY = 6.0  # seconds: servers are slow to refuse a password, to hinder guessing


def why_no_video(address: Address, timeout: float) -> SourceError:
    def failure(cause: str, kind: type[SourceError] = SourceError) -> SourceError:
        return kind(f"cannot open {address.name}: {cause}")

    try:
        status = _status(address, timeout)
    except TimeoutError:
        return failure("the server does not answer")
    except OSError as error:
        return failure(error.strerror or "the server closed the connection")
    except (http.client.HTTPException, LookupError, ValueError):
        return failure("the server does not answer as a camera does; check the port")
    if status in (401, 403):
        cause = "wrong user name or password" if address.user else "it needs a user and a password"
        return failure(f"{cause} ({status})", LoginError)
    if status in (400, 404):
        return failure(f"wrong path, or nothing is streaming there yet ({status})")
    return failure(f"the server answers {status}, but sends no video")


def _status(address: Address, timeout: float) -> int:
    url = quote(address.without_login, safe=":/?&=%@[]+,;")
    parts = urlsplit(url)
    rtsp = parts.scheme.startswith("rtsp")
    target = url if rtsp else url.removeprefix(f"{parts.scheme}://{parts.netloc}") or "/"
    method, protocol = ("DESCRIBE", "RTSP/1.0") if rtsp else ("GET", "HTTP/1.0")
    lines = [
        f"{method} {target} {protocol}",
        f"Host: {parts.netloc}",
        "Accept: application/sdp, */*",
    ]
    # An RTSP server's challenge holds only on the connection that it was given on.
    with _connection(address, timeout) as first:
        status, challenges = _ask(first, [*lines, "CSeq: 1"])
        if status != 401 or not address.user:
            return status
        lines += ["CSeq: 2", f"Authorization: {_answer(address, challenges, method, target)}"]
        if rtsp:
            first.settimeout(_REFUSAL_DELAY)
            return _ask(first, lines)[0]
    with _connection(address, _REFUSAL_DELAY) as second:
        return _ask(second, lines)[0]


def _connection(address: Address, timeout: float) -> socket.socket:
    connection = socket.create_connection((address.host, address.port), timeout)
    if not address.url.startswith(("rtsps", "https")):
        return connection
    # As in FFmpeg: a camera signs its own certificate.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context.wrap_socket(connection, server_hostname=address.host)


def _ask(connection: socket.socket, lines: list[str]) -> tuple[int, list[str]]:
    connection.sendall("\r\n".join([*lines, "", ""]).encode())
    with connection.makefile("rb") as reply:
        if not (first_line := reply.readline(1000)):
            raise ConnectionError
        status, headers = int(first_line.split()[1]), http.client.parse_headers(reply)
        if status == 401:
            reply.read(min(int(headers.get("Content-Length", 0)), 10_000))
        return status, headers.get_all("WWW-Authenticate", [])


def _answer(address: Address, challenges: list[str], method: str, target: str) -> str:
    for challenge in challenges:
        scheme, _, fields = challenge.partition(" ")
        if scheme.lower() == "digest":
            passwords = request.HTTPPasswordMgrWithDefaultRealm()
            passwords.add_password(None, "http://camera", address.user, address.password)
            asked = request.Request("http://camera", method=method)
            asked.selector = target
            values = request.parse_keqv_list(request.parse_http_list(fields))
            digest = request.HTTPDigestAuthHandler(passwords).get_authorization(asked, values)
            return f"Digest {digest}"
    return "Basic " + base64.b64encode(f"{address.user}:{address.password}".encode()).decode()
