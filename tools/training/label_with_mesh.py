"""Label FairFace with MediaPipe's mesh, under a linear map fitted on 300w/train."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np

from tools import data
from tools.peer.client import Peer
from tools.peer.mapping import MeshMap, nearest_mesh
from tools.training.faces import write_labels

MESHES = data.BUILD / "meshes.npz"
LABELS = data.BUILD / "mesh-labels.npz"
VERTICES = 478
MARGIN = 48  # FairFace is cropped too tightly for MediaPipe's detector
MAX_DISAGREEMENT = 0.12  # between a picture and its mirror image, in RMS face radii


def find_meshes(paths: list[Path], mirror: bool) -> np.ndarray:
    """(pictures, vertices, 3) for the face in the middle of each picture; NaN where none is."""
    meshes = np.full((len(paths), VERTICES, 3), np.nan, np.float32)
    with Peer(static_image_mode=True, refine_landmarks=True, min_detection_confidence=0.3) as peer:
        for index, path in enumerate(paths):
            image = data.read(path)
            margin = MARGIN if path.parent.name == "fairface" else 0
            image = cv2.copyMakeBorder(image, margin, margin, margin, margin, cv2.BORDER_REPLICATE)
            found = peer.process([cv2.flip(image, 1) if mirror else image]).meshes[0]
            mesh = nearest_mesh(found, complex(*image.shape[1::-1]) / 2, len(image) / 5)
            if mesh is not None:
                meshes[index] = mesh - (margin, margin, 0)
    return meshes


def main() -> None:
    annotated = data.pictures("300w/train")
    paths = annotated + data.pictures("fairface", held_out=False)
    if not MESHES.exists():
        data.BUILD.mkdir(exist_ok=True)
        with ThreadPoolExecutor(2) as pool:
            np.savez(MESHES, *pool.map(lambda mirror: find_meshes(paths, mirror), (False, True)))
    plain, flipped = np.load(MESHES).values()
    found = np.isfinite(plain[:, 0, 0] + flipped[:, 0, 0])
    widths = [data.read(path).shape[1] for path in paths]

    held_out = set(data.pictures("300w/train", held_out=True))
    truth = {i: data.annotation(path) for i, path in enumerate(annotated) if found[i]}
    fit = [i for i in truth if paths[i] not in held_out]
    mapping = MeshMap(
        np.concatenate([plain[fit], flipped[fit]]),
        np.array([truth[i] for i in fit] + [data.mirrored(truth[i], widths[i]) for i in fit]),
    )

    labels = {}
    for i in np.flatnonzero(found):
        first = mapping.regressed(plain[i])
        second = data.mirrored(mapping.regressed(flipped[i]), widths[i])
        if np.abs(first - second).mean() < MAX_DISAGREEMENT * first.std():
            labels[paths[i].name] = (first + second) / 2
    write_labels(LABELS, labels)
    errors = [data.error(labels[p.name], data.annotation(p)) for p in held_out if p.name in labels]
    print(f"labelled {len(labels)} of {len(paths)}; held-out error {np.mean(errors):.2f}")


if __name__ == "__main__":
    main()
