"""Which login a camera is sent. One from the environment goes only where it is meant to."""

import os
from typing import NamedTuple
from urllib.parse import quote

from livetrack.capture.address import Address
from livetrack.errors import SourceError

_WRONG = "wrong user name or password"
_first_given: dict[str, Address] = {}  # the camera that each password from the environment went to


class Login(NamedTuple):
    url: str
    """The address with the login in it, as FFmpeg takes it."""
    refusal: str
    """What it means if the camera answers 401."""


def login_for(address: Address) -> Login:
    secret = os.environ.get("LIVETRACK_PASSWORD")
    if address.password is not None or secret is None:
        refusal = _WRONG if address.user else "it needs a user and a password"
        return Login(_url(address, address.user, address.password or ""), refusal)
    if _is_meant_for(address, secret):
        user = address.user or os.environ.get("LIVETRACK_USER", "")
        return Login(_url(address, user, secret), _WRONG)
    return Login(
        _url(address, "", ""),
        f"it needs a login. If LIVETRACK_PASSWORD is for it, add {address.origin} to "
        "LIVETRACK_CAMERAS",
    )


def _url(address: Address, user: str, password: str) -> str:
    login = f"{quote(user, safe='')}:{quote(password, safe='')}@" if user else ""
    return f"{address.scheme}://{login}{address.place}"


def _is_meant_for(address: Address, secret: str) -> bool:
    if named := os.environ.get("LIVETRACK_CAMERAS", "").replace(",", " ").split():
        try:
            return any(address.same_camera(Address(each)) for each in named)
        except SourceError as error:
            raise SourceError(f"in LIVETRACK_CAMERAS, {error}") from None
    # With no list, a user's name asks for the password. Plain HTTP may show it to the network.
    if not address.user or address.scheme == "http":
        return False
    first = _first_given.setdefault(secret, address)
    if not address.same_camera(first):
        raise SourceError(
            f"cannot tell whether LIVETRACK_PASSWORD is for {first.origin} or {address.origin}: "
            "list its cameras in LIVETRACK_CAMERAS"
        )
    return True
