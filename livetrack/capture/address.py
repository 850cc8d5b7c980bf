"""A network camera's address, and how to name it without its password."""

import re
from urllib.parse import unquote, urlsplit

from livetrack.errors import SourceError

_PORTS = {"rtsp": 554, "rtsps": 322, "http": 80, "https": 443}
_SECRET_IN_PATH = re.compile(r"(pass|pwd|token|key|secret|auth)([a-z_]*=).*", re.IGNORECASE)
_HOST = r"(\[[^]]+\]|[^:/?#@]+)"
_PLACE = re.compile(_HOST + r"(:\d{1,5})?([/?#]|$)")
_EARLIER_PLACE = re.compile(rf"(^|@){_HOST}(:\d*)?[/?]")
_PIN = re.compile(r"sha256=((?:[0-9a-f]{2}:?){32})", re.IGNORECASE)


class Address:
    def __init__(self, text: str) -> None:
        scheme, _, rest = text.strip().partition("://")
        self.scheme = scheme.lower()
        if self.scheme not in _PORTS:
            raise SourceError(
                "a stream's address must start with rtsp://, rtsps://, http:// or https://"
            )
        # People paste passwords with @, # or / unescaped, so the login runs to the last @.
        login, _, place = rest.rpartition("@")
        if _EARLIER_PLACE.search(login):
            raise SourceError(
                "cannot tell whether the last @ in the stream's address ends a password or is in "
                "its path: write a / or ? in a password as %2F or %3F, and an @ in a path as %40"
            )
        if not _PLACE.match(place):
            raise SourceError("the stream's host or port is malformed")
        self.place, _, fragment = place.partition("#")
        """The host, the path and the query."""
        # Cameras also take passwords in the query, and some in the path.
        shown = _SECRET_IN_PATH.sub(r"\1\2***", self.place.partition("?")[0])
        self.name = f"{self.scheme}://{shown}"
        user, colon, password = login.partition(":")
        self.user, self.password = unquote(user), unquote(password) if colon else None
        try:
            parts = urlsplit(f"//{self.place}")
            self.host, self.port = str(parts.hostname), parts.port or _PORTS[self.scheme]
            self.host.encode("idna")
        except ValueError:
            raise SourceError("the stream's host or port is malformed") from None
        self.origin = f"{self.scheme}://{parts.netloc}"
        self.encrypted = self.scheme in ("rtsps", "https")
        pin = _PIN.fullmatch(fragment)
        if fragment.lower().startswith("sha256") and not (pin and self.encrypted):
            raise SourceError("#sha256= takes 64 hexadecimal digits, after rtsps:// or https://")
        self.fingerprint = pin[1].replace(":", "").lower() if pin else None
        """Of the one certificate to trust."""

    def same_camera(self, other: "Address") -> bool:
        return (self.scheme, self.host, self.port) == (other.scheme, other.host, other.port)
