"""Small faces in a 1080p room: how many `min_face` finds, how soon, and at what cost."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

import livetrack
from livetrack.shape.similarity import as_complex
from tools import data
from tools.benchmark.common import Row

_WIDTH, _HEIGHT = 1920, 1080
_PEOPLE, _ROOMS = 6, 20
_WAIT = 150  # frames that the tracker is given to find everyone


class Room(NamedTuple):
    empty: np.ndarray
    full: np.ndarray
    shapes: np.ndarray  # (people, 68) complex


def room(people: Sequence[Path], eyes: float, rng: np.random.Generator) -> Room:
    """Photographs of faces, with `eyes` pixels between their eye corners, on pictures of none."""
    grounds = data.pictures("no-faces", held_out=True)
    chosen = rng.choice(len(grounds), (3, 4), replace=False)
    size = (_WIDTH // 4, _HEIGHT // 3)
    empty = np.vstack(
        [np.hstack([cv2.resize(data.read(grounds[n]), size) for n in row]) for row in chosen]
    )
    full, shapes = empty.copy(), []
    for seat, number in enumerate(rng.choice(len(people), _PEOPLE, replace=False)):
        shape = data.annotation(people[number])
        scale = eyes / data.eye_distance(shape)
        small = cv2.resize(data.read(people[number]), None, None, scale, scale, cv2.INTER_AREA)
        height, width = small.shape[:2]
        x = seat % 3 * _WIDTH // 3 + rng.integers(_WIDTH // 3 - width)
        y = seat // 3 * _HEIGHT // 2 + rng.integers(_HEIGHT // 2 - height)
        full[y : y + height, x : x + width] = small
        shapes.append((shape + 0.5 + 0.5j) * scale + complex(x - 0.5, y - 0.5))
    return Room(empty, full, np.array(shapes))


def errors(faces: Sequence[livetrack.Face], shapes: np.ndarray) -> list[float]:
    """Of each person who was found, in % of the distance between their eye corners."""
    found = [as_complex(face.landmarks) for face in faces]
    best = (min((data.error(each, shape) for each in found), default=100) for shape in shapes)
    return [float(error) for error in best if error < 25]


def _watched(scene: Room, min_face: float | None) -> tuple[float, int, float]:
    """People enter an empty room: seconds until the last is found, how many are, ms a frame."""
    tracker = livetrack.Tracker(max_faces=2 * _PEOPLE, min_face=min_face)
    tracker.update(scene.empty, 0)
    counts, costs = [], []
    for number in range(1, _WAIT + 1):
        start = time.process_time()
        faces = tracker.update(scene.full, number / 30).faces
        costs.append(time.process_time() - start)
        counts.append(len(errors(faces, scene.shapes)))
    return (counts.index(counts[-1]) + 1) / 30, counts[-1], 1e3 * np.mean(costs[-30:]).item()


def measured(people: Sequence[Path], eyes: float, min_face: float | None) -> Iterator[Row]:
    rng, found, false, cost, watched = np.random.default_rng(0), [], 0, 0.0, []
    for _ in range(_ROOMS):
        scene, start = room(people, eyes, rng), time.process_time()
        found += errors(livetrack.detect(scene.full, min_face=min_face), scene.shapes)
        cost += time.process_time() - start
        false += len(livetrack.detect(scene.empty, min_face=min_face))
        watched.append(_watched(scene, min_face))
    seconds, followed, frame_cost = np.transpose(watched)
    case, everyone = f"eyes {eyes} px, min_face {min_face}", _PEOPLE * _ROOMS
    yield Row(f"{case}: found by detect, %", 100 * len(found) / everyone)
    yield Row(f"{case}: median error, %", np.median(found or np.nan).item())
    yield Row(f"{case}: false faces in {_ROOMS} empty rooms", false)
    yield Row(f"{case}: detect, CPU ms", 1e3 * cost / _ROOMS)
    yield Row(f"{case}: followed 5 s after entering, %", 100 * followed.sum() / everyone)
    yield Row(f"{case}: median seconds to find the last", np.median(seconds))
    yield Row(f"{case}: update, CPU ms", frame_cost.mean())


def small_faces() -> Iterator[Row]:
    for eyes, min_face in ((30, None), (20, None), (20, 20), (14, 14), (10, 10), (60, 60)):
        yield from measured(data.pictures("300w/common"), eyes, min_face)
    pictures = [data.read(path) for path in data.pictures("no-faces", held_out=True)]
    for min_face in (None, 20, 14, 10):
        fooled = sum(bool(livetrack.detect(image, min_face=min_face)) for image in pictures)
        yield Row(f"min_face {min_face}: of {len(pictures)} no-face pictures, with a face", fooled)
