"""What a gesture may be called."""

from livetrack.behaviour.face_regions import PHASED
from livetrack.behaviour.texture import regions_for
from livetrack.detector.model import Model
from livetrack.errors import GestureError
from livetrack.result import PHASES

BUILT_IN = ("blink", "wink_left", "wink_right", "eyes_closed", "nod", "shake")
_LONGEST = 64


def new_name(typed: str, model: Model) -> str:
    """The name without the spaces round it. Raises GestureError if it is blank or taken."""
    if not (name := typed.strip()):
        raise GestureError("a gesture's name cannot be blank")
    check_storable(name)
    regions = (*PHASED, *regions_for(model).phased)
    if name in BUILT_IN or name in (f"{region}_{phase}" for region in regions for phase in PHASES):
        raise GestureError(f"'{name}' is the name of a built-in event; choose another")
    return name


def check_storable(name: str) -> None:
    """Less strict than `new_name`, since files of 0.3 may hold a `blink`, or a name of spaces."""
    if not (0 < len(name) <= _LONGEST and name.isprintable()):
        raise GestureError(f"a gesture's name must be 1 to {_LONGEST} printable characters")
