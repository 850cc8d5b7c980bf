"""One person's rest and widest movements, and their file. docs/expression.md describes it."""

from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson

from livetrack.archive import replacing
from livetrack.detector.expression import AXES
from livetrack.errors import ProfileError

FORMAT_VERSION = 1
_MAX_BYTES = 100_000
_LIMIT = 10.0  # of any reading


class Profile(NamedTuple):
    """Each is (axes,), in the units of the readings."""

    rest: np.ndarray
    up: np.ndarray  # the furthest that the person moves above rest; NaN if they did not
    down: np.ndarray  # below it, as a positive number

    def learned(self) -> list[str]:
        """The axes that have a range of their own."""
        return list(compress(AXES, np.isfinite(self.up) | np.isfinite(self.down)))


def write_profile(path: Path, profile: Profile) -> None:
    """Replace the file, whole or not at all."""
    rows = np.transpose(profile).round(4).tolist()
    axes = {
        a: dict(zip(Profile._fields, row, strict=True)) for a, row in zip(AXES, rows, strict=True)
    }
    with replacing(path) as partial:
        contents = {"version": FORMAT_VERSION, "axes": axes}
        partial.write_bytes(orjson.dumps(contents, option=orjson.OPT_INDENT_2))


def read_profile(path: Path) -> Profile:
    """Raises ProfileError if the file cannot be read, is damaged, or is of a newer version."""
    import json  # unlike orjson, it takes the encodings that editors save in

    try:
        with path.open("rb") as file:
            contents = json.loads(file.read(_MAX_BYTES))
        if contents["version"] > FORMAT_VERSION:
            raise ProfileError(
                f"{path} has format version {contents['version']}, and this livetrack reads up to "
                f"{FORMAT_VERSION}: upgrade livetrack"
            )
        columns = [[contents["axes"][axis][key] for axis in AXES] for key in Profile._fields]
        values = np.array(columns, float).reshape(len(columns), len(AXES))
        if np.isnan(values[0]).any() or (np.abs(values) > _LIMIT).any() or (values[1:] <= 0).any():
            raise ValueError("its numbers are out of range")
    except OSError as error:
        raise ProfileError(f"cannot read the profile {path}: {error.strerror}") from None
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
        raise ProfileError(f"{path} is damaged, or is not a livetrack profile") from error
    return Profile(*values)
