"""What each part of the two papers adds, on the checking clips and on 300-W's common set."""

from collections.abc import Iterable, Iterator
from itertools import islice

import cv2
import numpy as np

import livetrack
from livetrack.behaviour.texture import regions_for
from livetrack.config import DEFAULTS, TrackerConfig
from livetrack.detector.finder import Proposal
from livetrack.detector.locate import Locator
from livetrack.detector.model import load_model
from livetrack.shape import ibug
from livetrack.shape.similarity import as_complex, as_points
from tools import data
from tools.benchmark import paths
from tools.benchmark.common import NO_FACE, Row
from tools.benchmark.expression import lip_gap
from tools.benchmark.steadiness import track_with, wobbles

TEMPLATES = {
    "ARCA": DEFAULTS,
    "without U": TrackerConfig(template_components=0),
    "with lambda 0": TrackerConfig(smoothness=0),
    "the previous frame as template": TrackerConfig(template_window=0),
    "the detectors alone": TrackerConfig(drift=9, max_unmeasured=0),
}
GRAPHS = {
    "with the graph": DEFAULTS,
    "without sampling": TrackerConfig(gibbs_sweeps=0),
    "without the graph": TrackerConfig(graph_weight=1e-6, graph_floor=0, gibbs_sweeps=0),
}
Timed = list[tuple[np.ndarray, float]]


def template() -> Iterator[Row]:
    configs = list(TEMPLATES.values())
    for path in paths.PATHS:
        figures = dict(zip(TEMPLATES, wobbles(configs, data.CHECKING, path), strict=True))
        limit = 0.75 * figures["the previous frame as template"]
        for name, figure in figures.items():
            yield Row(f"wobble, {path}: {name}", figure, at_most=limit if name == "ARCA" else None)
    clips = [timed_frames(clip, 500) for clip in data.CHECKING]
    errors = dict(
        zip(TEMPLATES, np.nanmean([mouth_errors(configs, c) for c in clips], 0), strict=True)
    )
    for name, error in errors.items():
        limit = errors["the previous frame as template"]
        yield Row(
            f"error while the mouth moves: {name}", error, at_most=limit if name == "ARCA" else None
        )


def timed_frames(clip: str, count: int) -> Timed:
    return list(islice(livetrack.frames(data.CLIPS / clip), count))


def mouth_errors(configs: Iterable[TrackerConfig], timed: Timed) -> list[float]:
    """In noisy frames, against `detect` on the clean ones; where the lips move most."""
    found = (livetrack.detect(frame) for frame, _ in timed)
    truth = np.array([as_complex(faces[0].landmarks) if faces else NO_FACE for faces in found])
    speed = np.abs(np.gradient(lip_gap(truth)))
    moving, rng = speed > np.nanquantile(speed, 2 / 3), np.random.default_rng(0)
    noise = paths.NOISE * rng.standard_normal((7, *timed[0][0].shape), "f4")
    noisy = [(cv2.add(f, noise[n % 7], dtype=cv2.CV_8U), t) for n, (f, t) in enumerate(timed)]
    misses = (np.abs(track_with(config, noisy) - truth)[:, ibug.INNER] for config in configs)
    return [np.nanmean((100 * m.mean(axis=1) / data.eye_distance(truth))[moving]) for m in misses]


def covered(
    image: np.ndarray, shape: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """A fifth to a half of the face's box under a held-out picture, and which points that hides."""
    low, size = as_points(shape).min(axis=0), np.ptp(as_points(shape), axis=0)
    area = rng.uniform(0.2, 0.5)
    sides = size * area ** (0.5 + rng.uniform(-0.3, 0.3) * np.array([1, -1]))
    start = np.rint(low + rng.random(2) * (size - sides)).clip(0).astype(int)
    end, covers = start + sides.astype(int), data.pictures("no-faces", held_out=True)
    image = image.copy()
    region = image[start[1] : end[1], start[0] : end[0]]
    region[:] = cv2.resize(data.read(covers[rng.integers(len(covers))]), region.shape[1::-1])
    return image, ((as_points(shape) >= start) & (as_points(shape) < end)).all(axis=1)


def covered_errors(configs: Iterable[TrackerConfig], pictures: Iterable) -> np.ndarray:
    """(pictures, configs, 2): the errors of the shape that a track starts from, covered and all."""
    model, rng, errors = load_model(None), np.random.default_rng(0), []
    locators = [Locator(model, config) for config in configs]
    for path in pictures:
        truth = data.annotation(path)
        image, hidden = covered(data.read(path), truth, rng)
        place = Proposal.of(model.reference.onto(truth), model.crop_size)
        proposal = next(filter(place.overlaps, model.finder.scan_all(image)), place)
        row = []
        for locator in locators:
            found = locator.fit(image, locator.search(image, proposal.similarity(model.crop_size)))
            shape = found.similarity.apply(
                locator.reconciled(found.landmarks, found.measurement.errors)
            )
            misses = 100 * np.abs(shape - truth) / data.eye_distance(truth)
            row.append((misses[hidden].mean() if hidden.any() else np.nan, misses.mean()))
        errors.append(row)
    return np.array(errors)


def errors_under_a_moving_cover(config: TrackerConfig, timed: Timed, truth: np.ndarray) -> float:
    """A tracked face whose mouth is covered after a second, against the same clip uncovered."""
    shown = []
    for number, ((frame, t), shape) in enumerate(zip(timed, truth, strict=True)):
        frame, at = frame.copy(), shape[ibug.INNER_LIPS].mean()
        if number >= 30 and np.isfinite(at):
            cv2.circle(
                frame,
                (int(at.real), int(at.imag)),
                int(0.5 * data.eye_distance(shape)),
                (170, 150, 140),
                -1,
            )
        shown.append((frame, t))
    misses = np.abs(track_with(config, shown) - truth)[30:, ibug.OUTER_LIPS].mean(axis=1)
    return float(np.nanmean(100 * misses / data.eye_distance(truth[30:])))


def graph() -> Iterator[Row]:
    errors = covered_errors(GRAPHS.values(), data.pictures("300w/common"))
    means, failures = np.nanmean(errors[..., 0], axis=0), 100 * np.mean(errors[..., 1] > 10, axis=0)
    for title, figures in (
        ("error at covered points", means),
        ("covered faces that fail, %", failures),
    ):
        for number, name in enumerate(GRAPHS):
            yield Row(
                f"{title}: {name}", figures[number], at_most=None if number else 0.8 * figures[-1]
            )
    clips = [(timed := timed_frames(c, 150), track_with(DEFAULTS, timed)) for c in data.CHECKING]
    for name, config in GRAPHS.items():
        figure = float(np.mean([errors_under_a_moving_cover(config, *clip) for clip in clips]))
        yield Row(f"error of a tracked mouth under a cover: {name}", figure)


def unexplained(config: TrackerConfig, timed: Timed) -> dict[str, np.ndarray]:
    """By region: the share of each new frame's change that the basis so far leaves out.

    The first is of shape and texture, and the second of the shape alone.
    """
    tracker = livetrack.Tracker(config=config)
    regions = regions_for(tracker.model)
    sums = {name: np.zeros((2, 2)) for name in regions.by_name}
    for frame, t in timed:
        before = [(p, {n: m.basis for n, m in p.slow.models.items()}) for p in tracker.people]
        tracker.update(frame, t)
        for person, bases in before:
            if person.slow.neutral is None:
                continue
            state = person.track.state
            now = regions.describe(state.estimate.points[: ibug.POINTS], 0, state.texture)
            for name, region in regions.by_name.items():
                change = (now - person.slow.neutral)[region.span]
                both = np.square([change - bases[name].dot(change).dot(bases[name]), change])
                sums[name] += both.sum(axis=1), both[:, : 2 * len(region.points)].sum(axis=1)
    return {name: total[:, 0] / total[:, 1] for name, total in sums.items()}


def slow_refit() -> Iterator[Row]:
    configs = {
        "with the refit": DEFAULTS,
        "with lambda 0": TrackerConfig(smoothness=0),
        "without the slow refit": TrackerConfig(slow_refit_interval=np.inf),
    }
    clips = [timed_frames(clip, 1500) for clip in data.CHECKING]
    shares = {
        name: [unexplained(config, clip) for clip in clips] for name, config in configs.items()
    }
    for region in shares["with the refit"][0]:
        means = 100 * np.array(
            [np.mean([each[region] for each in s], axis=0) for s in shares.values()]
        )
        for number, name in enumerate(configs):
            title = f"unexplained, {region}, %: {name} (shape alone {means[number, 1]:.1f})"
            yield Row(title, means[number, 0], at_most=None if number else 0.75 * means[-1, 0])
