"""A network camera's address, and how to name it without its password."""

import os
import re
from urllib.parse import quote, unquote, urlsplit

from livetrack.errors import SourceError

_PORTS = {"rtsp": 554, "rtsps": 322, "http": 80, "https": 443}
_SECRET_IN_PATH = re.compile(r"(pass|pwd|token|key|secret|auth)([a-z_]*=).*", re.IGNORECASE)
_HOST = re.compile(r"(\[[^]]+\]|[^:/?#@]+)(:\d{1,5})?([/?#]|$)")


class Address:
    def __init__(self, text: str) -> None:
        scheme, _, rest = text.strip().partition("://")
        self._scheme = scheme.lower()
        if self._scheme not in _PORTS:
            raise SourceError(
                "a stream's address must start with rtsp://, rtsps://, http:// or https://"
            )
        # People paste passwords with @, # or / unescaped, so the login runs to the last @.
        login, _, place = rest.rpartition("@")
        if re.search("/.*=", login):
            raise SourceError(
                "cannot tell whether the last @ in the stream's address ends a password or is in "
                "a parameter: write a / in a password as %2F, and an @ in a parameter as %40"
            )
        if not _HOST.match(place):
            raise SourceError("the stream's host or port is malformed")
        # Cameras also take passwords in the query, and some in the path.
        self.name = f"{self._scheme}://" + _SECRET_IN_PATH.sub(
            r"\1\2***", re.split("[?#]", place)[0]
        )
        user, colon, password = login.partition(":")
        self.user = unquote(user) or os.environ.get("LIVETRACK_USER", "")
        self.password = unquote(password) if colon else os.environ.get("LIVETRACK_PASSWORD", "")
        self.without_login = f"{self._scheme}://{place}"
        try:
            parts = urlsplit(self.without_login)
            self.host, self.port = str(parts.hostname), parts.port or _PORTS[self._scheme]
            self.host.encode("idna")
        except ValueError:
            raise SourceError("the stream's host or port is malformed") from None
        login = f"{quote(self.user, safe='')}:{quote(self.password, safe='')}@" if self.user else ""
        self.url = f"{self._scheme}://{login}{place}"
