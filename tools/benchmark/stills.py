"""Accuracy on still pictures that were kept out of training."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import cv2
import numpy as np

import livetrack
from livetrack.shape.similarity import as_complex
from tools import data
from tools.benchmark.common import NO_FACE, Row, mesh_map, peer_on_still
from tools.peer.client import Peer
from tools.peer.mapping import MeshMap, nearest_mesh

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


def _our_mesh(image: np.ndarray, truth: np.ndarray) -> np.ndarray | None:
    """Our 68 landmarks, at a depth of 0, then our mesh."""
    faces = livetrack.detect(image, mesh=True)
    meshes = [np.vstack([np.pad(f.landmarks, ((0, 0), (0, 1))), f.mesh]) for f in faces]  # type: ignore[list-item]
    return nearest_mesh(meshes, truth.mean(), truth.std())


def _our_map() -> MeshMap:
    """Fitted on 300w/train as the peer's is, for this measurement alone."""
    truths = {path: data.annotation(path) for path in data.pictures("300w/train")}
    pairs = [(_our_mesh(data.read(path), truth), truth) for path, truth in truths.items()]
    meshes, shapes = zip(*(pair for pair in pairs if pair[0] is not None), strict=True)
    return MeshMap(np.array(meshes), np.array(shapes))


def still_error() -> Iterator[Row]:
    errors, our_map = [], _our_map()
    with Peer(static_image_mode=True, max_num_faces=4) as peer:
        for path in data.pictures("300w/common"):
            image, truth = data.read(path), data.annotation(path)
            ours, theirs = _our_mesh(image, truth), peer_on_still(peer, image, truth)
            shapes = [
                NO_FACE if ours is None else as_complex(ours[: len(truth), :2]),
                NO_FACE if theirs is None else mesh_map().nearest(theirs),
                NO_FACE if ours is None else our_map.regressed(ours),
                NO_FACE if theirs is None else mesh_map().regressed(theirs),
            ]
            tracked = _nearest(_held_still(image), truth)[0]
            errors.append([*data.error(np.array(shapes), truth), tracked])
    means = np.nanmean(errors, axis=0)
    failures = 100 * np.mean(~(np.array(errors) <= FAILURE), axis=0)
    yield Row("still error", means[0], means[1], at_most=3.9)
    yield Row("still error: failures, %", failures[0], failures[1], at_most=0)
    yield Row("mapped error", means[2], means[3], at_most=3.2)
    yield Row("mapped error: failures, %", failures[2], failures[3], at_most=0)
    yield Row("still error through Tracker", means[4], at_most=means[0] + 0.2)
    yield Row("still error through Tracker: failures, %", failures[4])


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


def _pose_error(directions: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Degrees between (n, 2) yaws and pitches, less the median difference in pitch."""
    directions = directions - (0, np.nanmedian((directions - labels)[:, 1]))
    (yaw, pitch), (true_yaw, true_pitch) = np.radians(directions).T, np.radians(labels).T
    level = np.cos(pitch) * np.cos(true_pitch) * np.cos(yaw - true_yaw)
    return np.degrees(np.arccos((level + np.sin(pitch) * np.sin(true_pitch)).clip(-1, 1)))


def _normal_of(mesh: np.ndarray | None) -> tuple[float, float]:
    """The yaw and pitch of the peer's face: across its eyes and cheeks, and down its middle."""
    if mesh is None:
        return np.nan, np.nan
    across = (mesh[[263, 454]] - mesh[[33, 234]]).sum(axis=0)
    x, y, z = np.cross(mesh[152] - mesh[10], across)
    return np.degrees(np.arctan2(x, -z)), np.degrees(np.arctan2(-y, np.hypot(x, z)))


def head_pose() -> Iterator[Row]:
    for folder in ("aflw2000", "pointing04"):
        labels, found = [], []
        with Peer(static_image_mode=True, refine_landmarks=True, max_num_faces=4) as peer:
            for row in data.labels(folder):
                image = data.read(data.DATA / folder / row["file"])
                middle, reach = complex(float(row["x"]), float(row["y"])), min(image.shape[:2]) / 4
                away = {
                    abs(as_complex(f.landmarks).mean() - middle): f for f in livetrack.detect(image)
                }
                pose = away[min(away)].pose if away and min(away) < reach else None
                theirs = _normal_of(nearest_mesh(peer.process([image]).meshes[0], middle, reach))
                found.append([(pose.yaw, pose.pitch) if pose else (np.nan, np.nan), theirs])
                labels.append((float(row["yaw"]), float(row["pitch"])))
        truth = np.array(labels)
        errors = np.array([_pose_error(each, truth) for each in np.swapaxes(found, 0, 1)])
        ours, peers = np.nanmean(errors, axis=1)
        yield Row(f"pose error, {folder}", ours, peers, 4.8 if folder == "aflw2000" else peers)
        ours, peers = 100 * np.mean(errors[:, np.abs(truth[:, 0]) > 60] < 45, axis=1)
        yield Row(f"heads found past 60 degrees, {folder}, %", ours, peers, at_least=90)


def pupils() -> Iterator[Row]:
    truths, found = [], []
    with Peer(static_image_mode=True, refine_landmarks=True) as peer:
        for row in data.labels("bioid"):
            image, missed = data.read(data.DATA / "bioid" / row["file"]), np.full((2, 2), np.nan)
            faces, meshes = livetrack.detect(image), peer.process([image]).meshes[0]
            found.append(
                [
                    faces[0].irises if faces else missed,
                    meshes[0][[468, 473], :2] if meshes else missed,
                ]
            )
            truths.append(
                [[float(row[f"{eye}_{axis}"]) for axis in "xy"] for eye in ("right", "left")]
            )
    truth = np.array(truths)[:, None]
    misses = np.array(found) - truth
    misses -= np.nanmedian(misses, axis=(0, 2), keepdims=True).clip(-1, 1)
    worse = np.linalg.norm(misses, axis=3).max(axis=2) / np.linalg.norm(
        np.diff(truth, axis=2), axis=(2, 3)
    )
    for share, target in ((5, 97), (2.5, 85)):
        ours, theirs = 100 * np.mean(100 * worse <= share, axis=0)
        yield Row(f"pupils within {share}%, %", ours, theirs, at_least=target)
