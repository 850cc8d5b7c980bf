"""What the live slow features and phases promise."""

from collections.abc import Iterable, Iterator

import numpy as np

import livetrack
from tools import data
from tools.benchmark import paths
from tools.benchmark.common import Row, first_shapes, peer_tracked, retimed, tracked
from tools.benchmark.expression import lip_gap

NEUTRAL, APEX, RELAXED = 5, 40, 77  # frames of smile.mp4


def _track(frames: Iterable[np.ndarray]) -> list[livetrack.Result]:
    tracker = livetrack.Tracker()
    return [tracker.update(frame, number / 25) for number, frame in enumerate(frames)]


def _sizes(results: list[livetrack.Result], region: str = "mouth") -> np.ndarray:
    return np.array([np.abs(result.faces[0].slow[region]).max() for result in results])


def _largest(results: list[livetrack.Result]) -> float:
    return max(_sizes(results, region).max() for region in results[0].faces[0].slow)


def _events(results: list[livetrack.Result], prefix: str = "") -> int:
    return sum(event.name.startswith(prefix) for result in results for event in result.events)


def slow_fit() -> Iterator[Row]:
    pairs = zip(tracked("mouth-open.mp4"), lip_gap(peer_tracked("mouth-open.mp4")), strict=True)
    table = np.array([(*r.faces[0].slow["mouth"], 1, gap) for r, gap in pairs if (r.t or 0) >= 2])
    unexplained = np.linalg.lstsq(table[:, :-1], table[:, -1])[1][0] / len(table)
    yield Row("slow fit, mouth-open.mp4", 1 - unexplained / table[:, -1].var(), at_least=0.85)


def promises() -> Iterator[Row]:
    smile = [frame for frame, _ in livetrack.frames(data.CLIPS / "smile.mp4")]
    height = _sizes(tracked("smile.mp4")).max()
    yield Row("a smile's height", height)
    yield Row("mouth events in smile.mp4", _events(tracked("smile.mp4"), "mouth"), None, 4, 4)
    held = _sizes(_track(retimed(smile, np.minimum(np.arange(APEX + 250), APEX))))
    yield Row("a smile held for 10 s: height kept, %", 100 * held[-1] / held[APEX], at_least=80)
    rest = _track(retimed(smile, np.full(1500, NEUTRAL)))
    yield Row("a minute at rest: largest feature", _largest(rest), at_most=height / 10)
    yield Row("a minute at rest: events", _events(rest), at_most=0)
    moves = paths.motions(paths.PATHS["shake"])
    shaken = _track(paths.film(smile[0], first_shapes(tracked("smile.mp4"))[0], moves))
    yield Row(
        "the shake path: largest feature", _largest(shaken[paths.SKIPPED :]), at_most=height / 10
    )
    yield Row("lighting.wmv: largest feature", _largest(tracked("lighting.wmv")))
    yield Row("lighting.wmv: events", _events(tracked("lighting.wmv")), at_most=0)
    arrives = _track(retimed(smile, np.minimum(np.arange(30, RELAXED + 25), RELAXED)))
    yield Row("arrives smiling: mouth 1 s after relaxing", _sizes(arrives)[-1], at_most=height / 10)
