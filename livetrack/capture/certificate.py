"""Which certificates an encrypted camera may show. FFmpeg checks them before it sends a login."""

import hashlib
import socket
import ssl
import tempfile
import weakref
from pathlib import Path
from typing import Any

from livetrack.capture.address import Address

_HOST_KINDS = ("DNS", "IP Address")


class Untrusted(OSError):
    """Its message says why, and what the user can do."""


class Trust:
    """The system's authorities, or the one certificate whose fingerprint the address gives."""

    def __init__(self, address: Address, timeout: float) -> None:
        self._address, self._timeout = address, timeout
        self._pinned: dict[str, str] = {}

    def options(self) -> dict[str, str]:
        """For FFmpeg. Raises OSError."""
        if self._address.fingerprint:
            self._pinned = self._pinned or self._pin()
            return self._pinned
        authorities = ssl.get_default_verify_paths().cafile  # SSL_CERT_FILE, if that is set
        return {"tls_verify": "1"} | ({"ca_file": authorities} if authorities else {})

    def check(self) -> None:
        """Raises Untrusted if the certificate is why FFmpeg failed, which it does not say."""
        if self._address.fingerprint:
            self._pin()
            return
        try:
            self._handshake(ssl.create_default_context())
        except ssl.SSLCertVerificationError as error:
            raise Untrusted(
                f"its certificate is not trusted: {error.verify_message.rstrip('.')}. If this is "
                f"your camera, end its address with #sha256={_fingerprint(self._shown())}"
            ) from None

    def _pin(self) -> dict[str, str]:
        certificate = self._shown()
        if (shown := _fingerprint(certificate)) != self._address.fingerprint:
            raise Untrusted(f"its certificate is not the one in its address, but sha256={shown}")
        context = ssl.create_default_context(cadata=certificate)
        context.check_hostname, context.verify_flags = False, ssl.VERIFY_X509_PARTIAL_CHAIN
        try:
            fields = self._handshake(context)
        except ssl.SSLCertVerificationError as error:
            raise Untrusted(f"its certificate cannot be used: {error.verify_message}") from None
        # A camera's certificate seldom names its address, so FFmpeg is told what it does name.
        names = [
            *(name for kind, name in fields.get("subjectAltName", ()) if kind in _HOST_KINDS),
            *(name for part in fields["subject"] for key, name in part if key == "commonName"),
            self._address.host,
        ]
        with tempfile.NamedTemporaryFile("w", suffix=".pem", delete=False) as file:
            file.write(certificate)
        weakref.finalize(self, Path(file.name).unlink, missing_ok=True)
        return {"tls_verify": "1", "ca_file": file.name, "verifyhost": names[0]}

    def _shown(self) -> str:
        place = self._address.host, self._address.port
        return ssl.get_server_certificate(place, timeout=self._timeout)

    def _handshake(self, context: ssl.SSLContext) -> Any:
        host, port = self._address.host, self._address.port
        with (
            socket.create_connection((host, port), self._timeout) as plain,
            context.wrap_socket(plain, server_hostname=host) as secured,
        ):
            return secured.getpeercert()


def _fingerprint(certificate: str) -> str:
    return hashlib.sha256(ssl.PEM_cert_to_DER_cert(certificate)).hexdigest()
