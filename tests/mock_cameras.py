"""Servers on loopback that note each login, and that serve files and playlists."""

import base64
import hashlib
import http.server
import re
import socketserver
import ssl
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from functools import partial

BASIC = 'Basic realm="cam"'
MD5, SHA256 = (f'Digest realm="cam", nonce="n1", algorithm={name}' for name in ("MD5", "SHA-256"))


@contextmanager
def serving(handler, certificate=None, **attributes):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            server.socket = context.wrap_socket(server.socket, True, do_handshake_on_connect=False)
        server.daemon_threads, server.handle_error = True, lambda *_: None
        vars(server).update(attributes, place=f"127.0.0.1:{server.server_address[1]}", logins=[])
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


class _Doorman(socketserver.StreamRequestHandler):
    """Speaks RTSP or HTTP. It answers 404 to `me` with the right password, and 401 to others."""

    def handle(self):
        while request := self.rfile.readline().decode().split():
            headers = http.client.parse_headers(self.rfile)
            login, status = headers["Authorization"], "401 Unauthorized"
            if login:
                self.server.logins.append(login)
                if self._admits(request[0], login):
                    status = "404 Not Found"
                elif self.server.delay is None:
                    return
                else:
                    time.sleep(self.server.delay)
            lines = [f"{request[2]} {status}", f"CSeq: {headers['CSeq']}", "Content-Length: 0"]
            lines += [f"WWW-Authenticate: {offer}" for offer in self.server.offers]
            self.wfile.write("\r\n".join([*lines, "", ""]).encode())

    def _admits(self, method, login):
        if login.startswith("Basic"):
            return base64.b64decode(login.split()[1]) == b"me:right"
        fields = dict(re.findall(r'(\w+)="?([^",]*)', login))
        name = fields.get("algorithm", "MD5").replace("-", "")

        def digest(text):
            return hashlib.new(name, text.encode()).hexdigest()

        secret, target = digest("me:cam:right"), digest(f"{method}:{fields['uri']}")
        return fields["response"] == digest(f"{secret}:n1:{target}")


def doorman(offers=(BASIC,), delay=0, certificate=None):
    """With a `delay` of None, it hangs up on a wrong login."""
    return serving(_Doorman, certificate, offers=offers, delay=delay)


class _Files(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        """Segments are refused from the number `locked` on."""
        number = re.search(r"(\d+)\.ts$", self.path)
        if not number or int(number[1]) < self.server.locked:
            return super().do_GET()
        self.server.logins += filter(None, [self.headers["Authorization"]])
        self.send_response(401)
        self.send_header("WWW-Authenticate", BASIC)
        return self.end_headers()

    def copyfile(self, source, destination):
        """Stops after `cut` bytes, once."""
        cut, self.server.cut = self.server.cut, -1
        with suppress(ConnectionError):
            destination.write(source.read(cut))

    def log_message(self, *_):
        pass


def web_server(folder, cut=-1, certificate=None, locked=1e9):
    return serving(partial(_Files, directory=folder), certificate, cut=cut, locked=locked)


def self_signed(path, *more):
    """The key and the certificate, in one file."""
    words = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=IPC123"
    subprocess.run(
        [*words.split(), *more, "-keyout", path, "-out", path], check=True, capture_output=True
    )
    return path
