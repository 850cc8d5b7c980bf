"""Who is found in still pictures that were kept out of training, and what is taken for a face."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

import livetrack
from livetrack.shape.similarity import as_complex
from tools import data
from tools.benchmark.common import Row, mesh_map, peer_on_still
from tools.peer.client import Peer

BORDER, DIM = 80, 0.06


def bordered(image: np.ndarray) -> np.ndarray:
    """FairFace is cut close to the face, as no camera's frame is."""
    return cv2.copyMakeBorder(image, *[BORDER] * 4, cv2.BORDER_CONSTANT, value=(128, 128, 128))  # type: ignore[call-overload]


def _found(images: Iterable[np.ndarray]) -> np.ndarray:
    """(pictures, 2): 100 where we find a face, and where the peer does."""
    with Peer(static_image_mode=True, refine_landmarks=True) as peer:
        hits = [(bool(livetrack.detect(i)), bool(peer.process([i]).meshes[0])) for i in images]
    return 100 * np.array(hits)


def fairness() -> Iterator[Row]:
    labels, paths = {r["file"]: r for r in data.labels("fairface")}, data.pictures("fairface", True)
    for light, spread in ((1, 2), (DIM, 5)):
        hits = _found(cv2.convertScaleAbs(bordered(data.read(p)), alpha=light) for p in paths)
        title, (ours, theirs) = f"faces found in {light:.0%} light", hits.mean(axis=0)
        yield Row(f"{title}, %", ours, theirs, at_least=99 if light == 1 else None)
        for kind in ("race", "gender", "age"):
            groups = np.array([labels[path.name][kind] for path in paths])
            rates = {group: hits[groups == group].mean(axis=0) for group in np.unique(groups)}
            for group, (ours, theirs) in rates.items():
                yield Row(f"{title}, {kind} {group} ({np.sum(groups == group)}), %", ours, theirs)
            ours, theirs = np.ptp(list(rates.values()), axis=0)
            yield Row(f"{title}, spread over {kind}, points", ours, theirs, at_most=spread)


def rolled() -> Iterator[Row]:
    """300-W's common set, turned. A face counts if its error is at most 10."""
    with Peer(static_image_mode=True, refine_landmarks=True, max_num_faces=4) as peer:
        for name, turns in (("on their side", (1, 3)), ("upside down", (2,))):
            hits = []
            for number, path in enumerate(data.pictures("300w/common")):
                image, truth = data.read(path), data.annotation(path)
                for _ in range(turns[number % len(turns)]):
                    image, truth = np.rot90(image), 1j * (image.shape[1] - 1 - truth)
                image = np.ascontiguousarray(image)
                ours = [as_complex(face.landmarks) for face in livetrack.detect(image)]
                mesh = peer_on_still(peer, image, truth)
                theirs = [] if mesh is None else [mesh_map().nearest(mesh)]
                hits.append(
                    [any(data.error(s, truth) <= 10 for s in each) for each in (ours, theirs)]
                )
            share, peers = 100 * np.mean(hits, axis=0)
            yield Row(f"faces found {name}, %", share, peers, at_least=95)


def false_faces() -> Iterator[Row]:
    hits = _found(map(data.read, data.pictures("no-faces", held_out=True)))
    ours, theirs = hits.mean(axis=0)
    yield Row(f"no-face pictures with a false face (of {len(hits)}), %", ours, theirs, at_most=0.5)
