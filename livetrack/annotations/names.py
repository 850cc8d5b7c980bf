"""Matches points by their names, whatever file they are in and however they are spelt."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from livetrack.annotations.record import MISSING, Annotation
from livetrack.limits import MAX_ANNOTATED


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """The same for `left_eye`, `Left Eye` and `leftEye`, and for `p1` and `p01`."""
    text = unicodedata.normalize("NFKC", name).casefold()
    text = re.sub(r"0*(\d+)", r"<\1>", re.sub(r"^(\d+)\.0$", r"\1", text))
    return re.sub(r"[\s_-]+", "", text)


def in_one_order(annotations: list[Annotation]) -> list[Annotation]:
    """Each with every point that any of them names, in the user's order."""
    named = [each for each in annotations if each.names]
    if not named:
        return annotations
    spellings: dict[str, str] = {}
    for each in named:
        keys = list(map(name_key, each.names))
        if len(set(keys)) < len(keys):
            twice = each.names[keys.index(Counter(keys).most_common(1)[0][0])]
            raise each.place.fault(f"the point {twice[:40]!r} is given twice for one object")
        spellings = dict(zip(keys, each.names, strict=True)) | spellings
        if len(spellings) > MAX_ANNOTATED:
            raise each.place.fault(f"more points are named than the limit of {MAX_ANNOTATED}")
    order = _order(named)
    names, columns = tuple(spellings[key] for key in order), {k: n for n, k in enumerate(order)}
    given = np.zeros((len(annotations), len(order)), np.float32)
    ordered = []
    for row, each in zip(given, annotations, strict=True):
        if each.names:
            at = [columns[name_key(name)] for name in each.names]
            shape, hidden = np.full(len(order), MISSING), np.zeros(len(order), bool)
            shape[at], hidden[at], row[at] = each.shape, each.hidden, 1
            each = each._replace(shape=shape, hidden=hidden)
        elif not _are_numbered(order):
            raise each.place.fault(
                f"these points have no names, so they cannot be matched with those of "
                f"{named[0].place.file}: train on one of the two, or name them"
            )
        ordered.append(each._replace(names=names))
    _check_spellings(annotations, names, given)
    return ordered


def _order(named: list[Annotation]) -> list[str]:
    """That of most of the fullest objects. A point that they lack follows its neighbour."""
    orders = Counter((each.listed, tuple(map(name_key, each.names))) for each in named)
    ranked = sorted(orders, key=lambda o: (o[0], len(o[1]), orders[o]), reverse=True)
    order: dict[str, float] = {}
    for _, keys in ranked:
        rank = -1.0
        for key in keys:
            rank = order.setdefault(key, rank + (1 if keys is ranked[0][1] else 1e-3))
    if not ranked[0][0] and _are_numbered(order):
        return sorted(order, key=lambda key: (len(key), key))
    return sorted(order, key=order.__getitem__)


def _are_numbered(keys: Iterable[str]) -> bool:
    """Such as 0, 1, 2 or p1, p2, p3, which some tools save as p1, p10, p2."""
    stems = {match and match[1] for match in (re.fullmatch(r"(\D*)<\d+>", key) for key in keys)}
    return len(stems) == 1 and None not in stems


def _check_spellings(
    annotations: list[Annotation], names: tuple[str, ...], given: np.ndarray
) -> None:
    """Two names that no object has together are one point, misspelt or numbered differently."""
    for pair in np.argwhere(given.T @ given == 0)[:1].tolist():
        rare, usual = sorted(pair, key=lambda point: given[:, point].sum())
        here, there = (annotations[given[:, point].argmax()].place for point in (rare, usual))
        raise here.fault(
            f"no object has both {names[rare][:40]!r} and {names[usual][:40]!r} ({there}): if they "
            "are one point, give them one name"
        )
