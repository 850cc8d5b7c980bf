"""Models from `livetrack train`: hands, hearts, and faces beside the shipped model."""

import shutil
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from scipy.interpolate import CubicSpline

import livetrack
from livetrack.config import DEFAULTS
from livetrack.detector.dense import fit_dense_graph
from livetrack.detector.inference import choose
from livetrack.detector.locate import Locator
from livetrack.detector.model import load_model
from livetrack.outputs.drawing import draw
from livetrack.outputs.video import video_writer
from livetrack.shape.similarity import as_complex, as_points
from livetrack.training.shapes import mean_in_crop
from tools import data
from tools.benchmark.common import Row
from tools.benchmark.processes import ours, watched
from tools.morph import Annotated, morph
from tools.peer.client import dlib_shapes

SIDE = 100
Split = tuple[list[Annotated], list[Annotated]]


def _train(folder: Path) -> Path:
    model = data.BUILD / "objects" / f"{folder.name}.npz"
    model.parent.mkdir(parents=True, exist_ok=True)
    watched(ours("train", folder, "--out", model, "--overwrite"))
    return model


def trained(name: str, pictures: list[Annotated]) -> Path:
    folder = data.BUILD / "objects" / name
    shutil.rmtree(folder, ignore_errors=True)
    return _train(data.write_annotated(folder, pictures))


def _small(folder: str) -> list[Annotated]:
    """Grey and 100 x 100, as in the paper."""
    return [
        (
            cv2.resize(
                cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), (SIDE, SIDE), None, 0, 0, cv2.INTER_AREA
            ),
            as_complex((as_points(shape) + 0.5) * SIDE / image.shape[1::-1] - 0.5),
        )
        for image, shape in data.annotated(folder)
    ]


def _hand_folds(pictures: list[Annotated]) -> list[Split]:
    orders = (np.random.default_rng(seed).permutation(len(pictures)) for seed in range(3))
    return [([pictures[n] for n in o[10:]], [pictures[n] for n in o[:10]]) for o in orders]


def _heart_folds(pictures: list[Annotated]) -> list[Split]:
    return [(pictures[:n] + pictures[n + 1 :], [pictures[n]]) for n in range(len(pictures))]


def hands() -> Iterator[Row]:
    yield from _object_error("hands", _hand_folds(_small("hands")), target=0.94)


def hearts() -> Iterator[Row]:
    yield from _object_error("hearts", _heart_folds(_small("cardiac")), target=1.2)


def _object_error(name: str, folds: list[Split], target: float) -> Iterator[Row]:
    """Where nothing is found, the mean shape stands in."""
    errors: defaultdict[str, list[float]] = defaultdict(list)
    counts, rng = defaultdict[str, int](int), np.random.default_rng(0)
    for training, testing in folds:
        model, mean = trained(name, training), np.mean([shape for _, shape in training], axis=0)
        peers = dlib_shapes(*([(i, as_points(s)) for i, s in part] for part in (training, testing)))
        for (image, truth), peer in zip(testing, as_complex(peers), strict=True):
            shapes = {"the mean shape": mean} | _ablations(model, image)
            for how, shown in (
                ("`detect`", image),
                ("a fifth covered", _covered(image, truth, rng)),
            ):
                found = livetrack.detect(shown, model=model)
                shapes[how] = as_complex(found[0].landmarks) if found else mean
                counts[f"{how}: not found"] += not found
                counts[f"{how}: further objects found"] += len(found[1:])
            for how, shape in (shapes | {"dlib, given the box": peer}).items():
                errors[how].append(np.abs(shape - truth).mean())
    for how, values in errors.items():
        limit = target if how == "`detect`" else None
        yield Row(f"{name}, {how}: px", float(np.mean(values)), at_most=limit)
    yield from (Row(f"{name}, {how}", count) for how, count in counts.items())


def _ablations(path: Path, image: np.ndarray) -> dict[str, np.ndarray]:
    """The paper's method, part by part, in the finder's best crop."""
    model = load_model(path)
    first = Locator(model).search(
        image, model.finder.scan_all(image)[0].similarity(model.crop_size)
    )
    candidates, confidences = model.detectors.candidates(first.measurement)
    pose = model.reference.onto(first.landmarks)
    shapes = {"local detectors alone": candidates[:, 0]}
    for how, sweeps in (("with the graph", 0), ("with sampling", DEFAULTS.gibbs_sweeps)):
        chosen = choose(
            model.graph, pose.undo(candidates), confidences, DEFAULTS.graph_floor, sweeps
        )[0]
        shapes[how] = pose.apply(chosen)
    return {how: first.similarity.apply(shape) for how, shape in shapes.items()}


def _covered(image: np.ndarray, shape: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A fifth of the object's box, under a piece of a picture that no model has seen."""
    low, size = as_points(shape).min(axis=0), np.ptp(as_points(shape), axis=0)
    width, height = np.rint(size * 0.2**0.5).astype(int)
    x, y = np.rint(low + rng.random(2) * (size - (width, height))).astype(int)
    covers = data.pictures("no-faces")
    cover = data.read(covers[rng.integers(len(covers))], cv2.IMREAD_GRAYSCALE)
    covered = image.copy()
    covered[y : y + height, x : x + width] = cv2.resize(
        cover, (width, height), None, 0, 0, cv2.INTER_AREA
    )
    return covered


def densification() -> Iterator[Row]:
    """Every second point is hidden. The spline is told which points lie on which outline."""
    for name, folds, outlines, closed in (
        ("hands", _hand_folds(_small("hands")), [np.arange(56)], False),
        ("hearts", _heart_folds(_small("cardiac")), [np.arange(33), np.arange(33, 66)], True),
    ):
        errors = []
        for training, testing in folds:
            shapes = np.array([shape for _, shape in training])
            graph, known = (
                fit_dense_graph(mean_in_crop(shapes), shapes),
                np.arange(0, len(shapes.T), 2),
            )
            for _, truth in testing:
                spline = np.concatenate([_spline(truth, outline, closed) for outline in outlines])
                both = np.array([graph.complete(known, truth[known]), spline])
                errors.append(np.abs(both - truth)[:, 1:-1:2].mean(axis=1))
        by_graph, by_spline = np.mean(errors, axis=0)
        yield Row(f"densify {name}: by the graph, px", by_graph)
        yield Row(f"densify {name}: by a cubic spline, px", by_spline)


def _spline(shape: np.ndarray, outline: np.ndarray, closed: bool) -> np.ndarray:
    known = outline[outline % 2 == 0]
    if not closed:
        return CubicSpline(known, shape[known])(outline)
    knots = np.append(known, known[0] + len(outline))
    return CubicSpline(knots, shape[np.append(known, known[0])], bc_type="periodic")(outline)


def hand_clip() -> Iterator[Row]:
    """Morphs between the hands of a person who is kept out of training. Writes hand-clip.mp4."""
    pictures = data.annotated("hands")
    tracker = livetrack.Tracker(trained("hand", pictures[:20] + pictures[30:]))
    errors, costs, ids, gone = [], [], set(), range(120, 135)
    with video_writer(data.BUILD / "hand-clip.mp4", 30) as write:
        for number, (frame, truth) in enumerate(morph(pictures[20:30])):
            shown = np.full_like(frame, 128) if number in gone else frame
            started = time.perf_counter()
            faces = tracker.update(shown, number / 30).faces
            costs.append(time.perf_counter() - started)
            write(draw(shown, faces))
            ids |= {face.id for face in faces}
            size = np.ptp(as_points(truth), axis=0).max()
            errors.append(
                np.abs(as_complex(faces[0].landmarks) - truth).mean() / size if faces else np.nan
            )
    held = np.isfinite(errors)
    yield Row("hand clip: mean error, % of the hand's size", 100 * float(np.nanmean(errors)))
    yield Row("hand clip: worst frame, %", 100 * float(np.nanmax(errors)))
    yield Row("hand clip: frames with a hand and no track", int((~np.delete(held, gone)).sum()))
    yield Row("hand clip: frames with a track and no hand", int(held[gone].sum()), at_most=0)
    yield Row("hand clip: ids", len(ids), at_most=1)
    yield Row("hand clip: frame cost, ms", 1000 * float(np.mean(costs)))


def klda_face() -> Iterator[Row]:
    for name, model in (
        ("KLDA", _train(data.DATA / "300w" / "train")),
        ("the shipped model", None),
    ):
        errors: list[float] = []
        for path in data.pictures("300w/common"):
            faces, truth = livetrack.detect(data.read(path), model=model), data.annotation(path)
            errors.append(
                min((float(data.error(as_complex(f.landmarks), truth)) for f in faces), default=99)
            )
        fitted = np.array(errors) <= 10
        yield Row(f"300-W, {name}: still error", float(np.mean(errors, where=fitted)))
        yield Row(f"300-W, {name}: failures, %", 100 * float(np.mean(~fitted)))
