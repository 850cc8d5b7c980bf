"""Label FairFace with MediaPipe's refined mesh: once as it is, and once mirrored."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from tools import data
from tools.peer.client import Peer, mesh_edges
from tools.training.markup import VERTICES
from tools.training.photographs import SIDE, WORK

MESHES = WORK / "meshes.npz"
_MARGIN = 56  # FairFace is cut too close for MediaPipe's detector


def meshes_of(paths: Sequence[Path]) -> np.ndarray:
    """(pictures, plain and mirrored, 478, 3) at the training's size; NaN where none is found."""
    meshes = np.full((len(paths), 2, VERTICES, 3), np.nan, np.float32)
    with Peer(refine_landmarks=True, min_detection_confidence=0.3) as peer:
        for path, both in zip(paths, meshes, strict=True):
            image = cv2.resize(data.read(path), (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
            image = np.pad(image, ((_MARGIN,) * 2, (_MARGIN,) * 2, (0, 0)), "edge")
            for mesh, view in zip(both, (image, cv2.flip(image, 1)), strict=True):
                # The pictures are aligned, so the last one's crop is a first guess to refine.
                if found := peer.process([view, view]).meshes[1]:
                    mesh[:] = found[0] - (_MARGIN, _MARGIN, 0)
    return meshes


def main() -> None:
    paths = data.pictures("fairface", held_out=False)
    WORK.mkdir(parents=True, exist_ok=True)
    names = [path.stem for path in paths]
    np.savez(MESHES, names=names, meshes=meshes_of(paths), edges=mesh_edges())


if __name__ == "__main__":
    main()
