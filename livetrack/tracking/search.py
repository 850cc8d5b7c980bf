"""Spreads the search for new faces over frames, so that none of them stalls."""

from collections import deque
from collections.abc import Iterator
from itertools import cycle

import numpy as np

from livetrack.detector.finder import Proposal, Tile, distinct
from livetrack.detector.locate import FOUND, Sighting, acquire, acquire_all, look_at
from livetrack.detector.model import Model

_TURN_COST = 0.45  # tiles: levels this cheap share one turn
_SHUNNED_FOR = 1.0  # seconds before a place that held no face is looked at again
_BETTER = 0.15  # the rise in the finder's score that earns it a look sooner
_SURE = 0.7  # the confidence below which a face must be seen in a second frame
_STALE_AFTER = 4  # steps


class Search:
    def __init__(self, model: Model, size: tuple[int, int]) -> None:
        self._model = model
        self._levels = model.finder.pyramid(*size)
        self._turns = _turns(self._levels)
        self._pending: list[Proposal] = []
        self._unconfirmed: Sighting | None = None
        self._waited = 0
        self._refused: deque[tuple[float, Proposal]] = deque(maxlen=32)

    @property
    def busy(self) -> bool:
        return bool(self._pending or self._unconfirmed)

    def everywhere(self, image: np.ndarray) -> Iterator[Sighting]:
        """Every face of one frame, the larger first, with no thought of the cost."""
        proposals = (proposal for level in self._levels for proposal in self._scan(image, level))
        return acquire_all(self._model, image, proposals)

    def step(
        self, image: np.ndarray, t: float, taken: list[Proposal], larger_than: float = 0
    ) -> Sighting | None:
        """Scan one turn's tiles unless proposals are waiting, and check at most one proposal."""
        if doubtful := self._unconfirmed:
            self._unconfirmed, again = None, look_at(self._model, image, doubtful.shape)
            return again if again.confidence > FOUND else None
        self._waited += 1
        if not self._pending or self._waited > _STALE_AFTER:
            self._pending, self._waited = self._scan(image, next(self._turns)), 0
        self._pending = [
            proposal
            for proposal in self._pending
            if abs(proposal.extent) > larger_than
            and not any(map(proposal.overlaps, taken))
            and not self._shunned(proposal, t)
        ]
        if not self._pending:
            return None
        proposal = self._pending.pop(0)
        found = acquire(self._model, image, proposal)
        if found is None and proposal.score < 0.7:
            self._refused.append((t, proposal))
        if found and found.confidence < _SURE:  # folds in cloth can pass for a face, but only once
            self._unconfirmed, found = found, None
        return found

    def _scan(self, image: np.ndarray, tiles: list[Tile]) -> list[Proposal]:
        """Likely faces by size, then the doubtful ones."""
        found = distinct([p for tile in tiles for p in self._model.finder.scan(image, tile)])
        return sorted(found, key=lambda p: -abs(p.extent) if p.score > 0.7 else -p.score)

    def _shunned(self, proposal: Proposal, t: float) -> bool:
        return any(
            t - when < _SHUNNED_FOR
            and proposal.overlaps(old)
            and proposal.score < old.score + _BETTER
            for when, old in self._refused
        )


def _turns(levels: list[list[Tile]]) -> Iterator[list[Tile]]:
    """The coarse levels together, then one tile of each finer level, round and round."""
    coarse = [level[0] for level in levels if len(level) == 1 and level[0].cost < _TURN_COST]
    fine = [cycle(level) for level in levels if level[0] not in coarse]
    while True:
        if coarse or not fine:
            yield coarse
        for tiles in fine:
            yield [next(tiles)]
