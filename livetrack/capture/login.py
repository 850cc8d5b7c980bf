"""Which login a camera is sent. One from the environment goes only where it is meant to."""

import os
from typing import NamedTuple
from urllib.parse import quote

from livetrack.capture.address import Address
from livetrack.errors import SourceError

_first_given: dict[str, Address] = {}  # the camera that each password from the environment went to


class Login(NamedTuple):
    url: str
    """The address with the login in it, as FFmpeg takes it."""
    refusal: str
    """What it means if the camera answers 401."""


def login_for(address: Address) -> Login:
    user, password = address.user, address.password
    secret = os.environ.get("LIVETRACK_PASSWORD")
    refusal = "wrong user name or password"
    if password is None and secret is not None:
        if _is_meant_for(address, secret):
            user, password = user or os.environ.get("LIVETRACK_USER", ""), secret
        else:
            refusal = f"it needs a login. {_how_to_name(address)}"
            user = ""
    if not user and (secret is None or password is not None):
        refusal = "it needs a user and a password"
    login = f"{quote(user, safe='')}:{quote(password or '', safe='')}@" if user else ""
    return Login(f"{address.scheme}://{login}{address.place}", refusal)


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


def _how_to_name(address: Address) -> str:
    return f"If LIVETRACK_PASSWORD is for it, add {address.origin} to LIVETRACK_CAMERAS"
