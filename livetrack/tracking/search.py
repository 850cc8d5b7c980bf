"""Spreads the search for new faces over frames, so that none of them stalls."""

import math
from collections import deque
from collections.abc import Iterator
from itertools import cycle, islice

import numpy as np

from livetrack.detector.finder import Proposal, Tile, distinct
from livetrack.detector.locate import Detection, Locator

_TURN_COST = 0.45  # tiles: levels this cheap share one turn
_BETTER = 0.15  # the rise in the finder's score that earns it a look sooner
_STALE_AFTER = 4  # steps, for each tile of a turn
_TURNS_IN_A_SWEEP = 4  # of the finest level, when the user has chosen the smallest face


class Search:
    """Looks for faces in frames of one width and height."""

    def __init__(self, locator: Locator, size: tuple[int, int]) -> None:
        self._locator, self._config = locator, locator.config
        self._levels = locator.model.finder.pyramid(*size, locator.smallest)
        # More tiles for the sake of small faces should not mean a longer wait for each.
        finest = len(self._levels[-1]) if locator.smallest and self._levels else 1
        self._batch = math.ceil(finest / _TURNS_IN_A_SWEEP)
        self._turns = _turns(self._levels, self._batch)
        self._pending: list[Proposal] = []
        self._unconfirmed: Detection | None = None
        self._waited = 0
        self._refused: deque[tuple[float, Proposal]] = deque(maxlen=32)

    @property
    def busy(self) -> bool:
        """Whether some place is waiting to be checked."""
        return bool(self._pending or self._unconfirmed)

    def everywhere(self, image: np.ndarray) -> Iterator[Detection]:
        """Every face of one frame, the larger first, with no thought of the cost."""
        proposals = (proposal for level in self._levels for proposal in self._scan(image, level))
        return self._locator.acquire_all(image, proposals)

    def step(
        self, image: np.ndarray, t: float, taken: list[Proposal], larger_than: float = 0
    ) -> Detection | None:
        """Scan one turn's tiles unless proposals are waiting, and check at most one proposal."""
        if unsure := self._unconfirmed:
            self._unconfirmed, again = None, self._locator.look_at(image, unsure.shape)
            return again if again.confidence > self._config.found_confidence else None
        self._waited += 1
        if not self._pending or self._waited > _STALE_AFTER * self._batch:
            self._pending, self._waited = self._scan(image, next(self._turns)), 0
        self._pending = [
            proposal
            for proposal in self._pending
            if abs(proposal.extent) > larger_than
            and not any(map(proposal.overlaps, taken))
            and not self._was_refused(proposal, t)
        ]
        if not self._pending:
            return None
        proposal = self._pending.pop(0)
        found = self._locator.acquire(image, proposal)
        if found is None and proposal.score < self._config.likely_score:
            self._refused.append((t, proposal))
        if (
            found and found.confidence < self._config.clear_confidence
        ):  # folds in cloth can pass for a face, but only once
            self._unconfirmed, found = found, None
        return found

    def _scan(self, image: np.ndarray, tiles: list[Tile]) -> list[Proposal]:
        """Likely faces by size, then the others by score."""
        found = distinct(
            [p for tile in tiles for p in self._locator.model.finder.scan(image, tile)]
        )
        return sorted(
            found,
            key=lambda p: -abs(p.extent) if p.score > self._config.likely_score else -p.score,
        )

    def _was_refused(self, proposal: Proposal, t: float) -> bool:
        return any(
            t - when < self._config.refusal_time
            and proposal.overlaps(old)
            and proposal.score < old.score + _BETTER
            for when, old in self._refused
        )


def count_others(locator: Locator, image: np.ndarray, taken: list[Proposal]) -> int:
    """How many faces are plainly there, outside the places that are taken."""
    model, config = locator.model, locator.config
    likely = (
        proposal
        for proposal in model.finder.scan_all(image, locator.smallest)
        if proposal.score > config.likely_score and not any(map(proposal.overlaps, taken))
    )
    places = (
        Proposal.of(found.similarity, model.crop_size)
        for found in locator.acquire_all(image, likely)
        if found.confidence > config.clear_confidence
    )
    return sum(not any(map(place.overlaps, taken)) for place in places)


def _turns(levels: list[list[Tile]], batch: int) -> Iterator[list[Tile]]:
    """The coarse levels together, then a few tiles of each finer level, round and round.

    A turn has `batch` tiles of the finest level, and as large a share of any other.
    """
    coarse = [level[0] for level in levels if len(level) == 1 and level[0].cost < _TURN_COST]
    fine = [
        (cycle(level), math.ceil(batch * len(level) / len(levels[-1])))
        for level in levels
        if level[0] not in coarse
    ]
    while True:
        if coarse or not fine:
            yield coarse
        for tiles, count in fine:
            yield list(islice(tiles, count))
