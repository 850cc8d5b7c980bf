"""From the meshes and ICT-FaceKit: the mean face, its modes, its triangles and its blendshapes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.interpolate import RBFInterpolator
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from livetrack.shape import ibug
from livetrack.shape.similarity import as_complex
from tools import data
from tools.training import markup
from tools.training.label_with_mesh import MESHES
from tools.training.markup import MESH, RIGID, SKIN_VERTICES
from tools.training.photographs import CROP, PREPARED, SIDE

_MODES = 150
_AGREED = 0.06  # eye distances between a mesh and its mirror image's
_FACE_SHARE = 0.76  # of the crop's width that the mean face spans
_MIRROR = np.array([-1, 1, 1])
_ICT_SKIN = 9409


def prepared(
    names: np.ndarray, meshes: np.ndarray, edges: np.ndarray, ict: Mapping[str, np.ndarray]
) -> dict[str, Any]:
    """`meshes` is (n, plain and mirrored, 478, 3), and `edges` the mesh's pairs of vertices."""
    found = np.isfinite(meshes).all(axis=(1, 2, 3))
    mean = meshes[found].mean(axis=(0, 1))
    mean -= mean[RIGID].mean(axis=0)
    mirror = linear_sum_assignment(cdist(mean, mean * _MIRROR))[1]
    mean = (mean + mean[mirror] * _MIRROR) / 2
    mean /= mean[263, 0] - mean[33, 0]

    plain, flipped = meshes[found, 0], meshes[found, 1][:, mirror] * _MIRROR + (SIDE - 1, 0, 0)
    both = (plain + flipped) / 2
    (turn, scale), centre = markup.rigid_fit(both, mean), both[:, RIGID].mean(axis=1)
    shapes = (both - centre[:, None]) @ turn / scale[:, None, None]
    spread = np.linalg.norm(plain - flipped, axis=2).mean(axis=1) / scale
    good = shapes[spread < _AGREED]
    mean = (good.mean(axis=0) + good.mean(axis=0)[mirror] * _MIRROR) / 2
    deviations = (good - mean).reshape(len(good), -1)
    modes = np.linalg.eigh(deviations.T @ deviations)[1].T[::-1][:_MODES]

    triangles = _triangles(edges)
    jaw = markup.jaw_weights(mean, triangles)
    gaps = good[:, 14, 1] - good[:, 13, 1]
    gaping = markup.with_ibug(good[gaps >= np.quantile(gaps, 0.95)].mean(axis=0), jaw)
    flat = as_complex(markup.with_ibug(mean, jaw)[:MESH, :2])
    flat *= _FACE_SHARE * CROP / np.ptp(flat.real)
    numbers = {"modes": modes, "turn": turn, "scale": scale, "centre": centre, "spread": spread}
    numbers |= {"mean": mean, "rows": jaw, "blendshapes": _carried(ict, gaping)}
    return {name: array.astype("f4") for name, array in numbers.items()} | {
        "names": np.append(names[found], names[~found]),
        "codes": ((shapes - mean).reshape(len(shapes), -1) @ modes.T).astype("f2"),
        "mirror": np.append(ibug.MIRROR, MESH + mirror),
        "triangles": triangles,
        "reference": flat - 0.5j * (flat.imag.min() + flat.imag.max()) + (CROP - 1) / 2 * (1 + 1j),
        "kinds": ict["names"],
    }


def _triangles(edges: np.ndarray) -> np.ndarray:
    near = np.zeros((SKIN_VERTICES, SKIN_VERTICES), bool)
    near[edges[:, 0], edges[:, 1]] = near[edges[:, 1], edges[:, 0]] = True
    pairs = np.argwhere(np.triu(near))
    return np.array(
        [(a, b, c) for a, b in pairs for c in np.flatnonzero(near[a] & near[b]) if c > b]
    )


def _carried(ict: Mapping[str, np.ndarray], gaping: np.ndarray) -> np.ndarray:
    """ICT's blendshapes on the mesh. Both mouths are open, so no vertex takes the wrong lip."""
    neutral, moves, marked = ict["neutral"], ict["expression"], ict["landmarks"]
    right, left = neutral[marked[list(ibug.OUTER_EYE_CORNERS)]]
    to_ours = np.array([1, -1, -1]) / np.linalg.norm(left - right)
    head = (neutral + 0.4 * moves[list(ict["names"]).index("jawOpen")])[:_ICT_SKIN] * to_ours
    carry = RBFInterpolator(gaping[:MESH], head[marked], smoothing=1e-3, kernel="linear", degree=1)
    nearest = KDTree(head).query(carry(gaping[MESH : MESH + SKIN_VERTICES]), 3)[1]
    return moves[:, nearest].mean(axis=2) * to_ours


def main() -> None:
    labels, ict = dict(np.load(MESHES)), dict(np.load(data.DATA / "ict-facekit.npz"))
    np.savez_compressed(
        PREPARED, **prepared(labels["names"], labels["meshes"], labels["edges"], ict)
    )


if __name__ == "__main__":
    main()
