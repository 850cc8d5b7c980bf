"""Figures from still pictures that were kept out of training."""

import csv
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import cv2
import numpy as np

import livetrack
from livetrack.shape.similarity import as_complex
from tools import data
from tools.benchmark.common import NO_FACE, Row, mesh_map, peer_on_still
from tools.peer.client import Peer

FAILURE = 10
CONFIDENCE_BANDS = (0, 0.5, 0.7, 0.8, 0.9, 0.95, 1.01)


def _nearest(faces: Sequence[livetrack.Face], truth: np.ndarray) -> tuple[float, float]:
    """The error and confidence of the face nearest the annotated one; NaN for a miss."""
    pairs = [(as_complex(face.landmarks), face.confidence) for face in faces]
    near = [pair for pair in pairs if abs(pair[0].mean() - truth.mean()) < truth.std()]
    shape, confidence = min(
        near, key=lambda p: abs(p[0].mean() - truth.mean()), default=(NO_FACE, np.nan)
    )
    return float(data.error(shape, truth)), confidence


def _held_still(image: np.ndarray) -> Sequence[livetrack.Face]:
    tracker = livetrack.Tracker(max_faces=4)  # a picture may show other, larger faces
    return [tracker.update(image, number / 30) for number in range(10)][-1].faces


def still_error() -> Iterator[Row]:
    errors = []
    with Peer(static_image_mode=True, max_num_faces=4) as peer:
        for path in data.pictures("300w/common"):
            image, truth = data.read(path), data.annotation(path)
            mesh = peer_on_still(peer, image, truth)
            theirs = data.error(NO_FACE if mesh is None else mesh_map().regressed(mesh), truth)
            ours = _nearest(livetrack.detect(image), truth)[0]
            errors.append((ours, float(theirs), _nearest(_held_still(image), truth)[0]))
    means, failures = (
        np.nanmean(errors, axis=0),
        100 * np.mean(~(np.array(errors) <= FAILURE), axis=0),
    )
    yield Row("still error", means[0], means[1], at_most=3.4)
    yield Row("still error: failures, %", failures[0], failures[1], at_most=0.5)
    yield Row("still error through Tracker", means[2], at_most=means[0] + 0.2)
    yield Row("still error through Tracker: failures, %", failures[2])


def confidence_curve() -> Iterator[Row]:
    """Clean pictures are nearly all confident, so each is also spoilt by a random amount."""
    rng, pairs = np.random.default_rng(0), []
    for path in data.pictures("300w/common"):
        image, truth = data.read(path), data.annotation(path)
        spoilt = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.02, 0.14) * truth.std())
        at, radius = rng.choice(truth), int(rng.uniform(0, 0.9) * truth.std())
        cv2.circle(
            spoilt, (int(at.real), int(at.imag)), radius, rng.uniform(0, 255, 3).tolist(), -1
        )
        pairs += [_nearest(livetrack.detect(picture), truth) for picture in (image, spoilt)]
    errors, confidences = np.transpose(pairs)
    for low, high in pairwise(CONFIDENCE_BANDS):
        if (band := errors[(low <= confidences) & (confidences < high)]).size:
            yield Row(
                f"error at confidence {low} to {min(high, 1)} ({band.size} faces)", band.mean()
            )


def fairness() -> Iterator[Row]:
    with (data.DATA / "fairface" / "labels.csv").open(newline="") as file:
        labels = {row["file"]: row for row in csv.DictReader(file)}
    found: dict[str, dict[str, list[tuple[bool, bool]]]] = defaultdict(lambda: defaultdict(list))
    with Peer(static_image_mode=True) as peer:
        for path in data.pictures("fairface", held_out=True):
            image = data.read(path)
            both = (bool(livetrack.detect(image)), bool(peer.process([image]).meshes[0]))
            for kind in ("race", "gender", "age"):
                found[kind][labels[path.name][kind]].append(both)
    for kind, groups in found.items():
        rates = {group: 100 * np.mean(hits, axis=0) for group, hits in sorted(groups.items())}
        for group, (ours, theirs) in rates.items():
            yield Row(f"faces found, {kind} {group} ({len(groups[group])}), %", ours, theirs)
        spread = np.ptp(list(rates.values()), axis=0)
        yield Row(f"faces found, spread over {kind}, points", spread[0], spread[1], at_most=2)


def false_faces() -> Iterator[Row]:
    with Peer(static_image_mode=True) as peer:
        images = map(data.read, data.pictures("no-faces", held_out=True))
        hits = [(bool(livetrack.detect(i)), bool(peer.process([i]).meshes[0])) for i in images]
    ours, theirs = 100 * np.mean(hits, axis=0)
    yield Row(f"no-face pictures with a false face (of {len(hits)}), %", ours, theirs, at_most=1)
