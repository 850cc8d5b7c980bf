"""Runs both trackers over frames, and holds a figure until it is printed."""

import pickle
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

import cv2
import numpy as np

import livetrack
from livetrack.shape import ibug
from livetrack.shape.similarity import as_complex
from tools import data
from tools.peer.client import Peer
from tools.peer.mapping import MeshMap, nearest_mesh

NO_FACE = np.full(ibug.POINTS, complex(np.nan, np.nan))


class Row(NamedTuple):
    measure: str
    ours: float
    peer: float | None = None
    at_most: float | None = None
    at_least: float | None = None

    @property
    def missed(self) -> bool:
        """NaN misses any target."""
        too_high = self.at_most is not None and not self.ours <= self.at_most
        return too_high or (self.at_least is not None and not self.ours >= self.at_least)


def print_rows(rows: Iterable[Row]) -> bool:
    """True if a target is missed."""

    def figure(value: float | None, sign: str = "") -> str:
        return "" if value is None else f"{sign}{round(value, 3):.{3 if abs(value) < 999 else 7}g}"

    print(f"{'':72} {'livetrack':>9} {'MediaPipe':>9} {'target':>9}")
    missed = False
    for row in rows:
        target = figure(row.at_most, "<= ") + figure(row.at_least, ">= ")
        cells = f"{row.measure:72} {figure(row.ours):>9} {figure(row.peer):>9} {target:>9}"
        print(cells + ("  MISSED" if row.missed else ""), flush=True)
        missed |= row.missed
    return missed


def peer_on_still(peer: Peer, image: np.ndarray, truth: np.ndarray) -> np.ndarray | None:
    return nearest_mesh(peer.process([image]).meshes[0], truth.mean(), truth.std())


def labelled_meshes() -> tuple[np.ndarray, np.ndarray]:
    """The default mesh of each face of 300w/train that the peer finds, and its annotation."""
    saved = data.BUILD / "peer-meshes.pickle"
    if not saved.exists():
        with Peer(static_image_mode=True, max_num_faces=4) as peer:
            shapes = {path: data.annotation(path) for path in data.pictures("300w/train")}
            pairs = [(peer_on_still(peer, data.read(p), s), s) for p, s in shapes.items()]
        data.BUILD.mkdir(exist_ok=True)
        saved.write_bytes(pickle.dumps([pair for pair in pairs if pair[0] is not None]))
    meshes, annotations = zip(*pickle.loads(saved.read_bytes()), strict=True)
    return np.array(meshes), np.array(annotations)


@cache
def mesh_map() -> MeshMap:
    """From the default mesh to the 68 points, fitted on 300w/train."""
    return MeshMap(*labelled_meshes())


def first_shapes(results: Iterable[livetrack.Result]) -> np.ndarray:
    """(frames, 68) complex; NaN where there is no face."""
    return np.array([as_complex(r.faces[0].landmarks) if r.faces else NO_FACE for r in results])


def peer_shapes(frames: Iterable[np.ndarray], refined: bool = False) -> np.ndarray:
    """The same from MediaPipe's nearest vertices."""
    shapes, remaining = [], iter(frames)
    with Peer(refine_landmarks=refined) as peer:
        while batch := list(islice(remaining, 32)):
            shapes += [
                mesh_map().nearest(m[0]) if m else NO_FACE for m in peer.process(batch).meshes
            ]
    return np.array(shapes)


@cache
def tracked(clip: str, max_faces: int = 1) -> list[livetrack.Result]:
    tracker = livetrack.Tracker(max_faces=max_faces)
    return [tracker.update(frame, t) for frame, t in livetrack.frames(data.CLIPS / clip)]


@cache
def peer_tracked(clip: str) -> np.ndarray:
    return peer_shapes(frame for frame, _ in livetrack.frames(data.CLIPS / clip))


def disagreement(clip: str) -> np.ndarray:
    """For each frame, the inner points' mean distance from the peer's, in % of its eye distance."""
    theirs = peer_tracked(clip)
    distances = np.abs(first_shapes(tracked(clip)) - theirs)[:, ibug.INNER]
    return 100 * distances.mean(axis=1) / data.eye_distance(theirs)


def retimed(frames: list[np.ndarray], positions: np.ndarray) -> Iterator[np.ndarray]:
    """The frames at fractional positions, blended and with fresh noise, so that none is a copy."""
    cv2.setRNGSeed(0)
    noise = np.empty(frames[0].shape, np.int16)
    for position in positions.tolist():
        before, share = int(position), position % 1
        after = frames[min(before + 1, len(frames) - 1)]
        blend = cv2.addWeighted(frames[before], 1 - share, after, share, 0)
        yield cv2.add(blend, cv2.randn(noise, np.zeros(3), np.full(3, 2.0)), dtype=cv2.CV_8U)
