"""Label every photograph with the face network, and with the mesh where that was sure of itself.

The mesh turns too little in profile and misses some faces, which the network learns from renders.
"""

import cmath

import numpy as np
import torch

from livetrack.shape import ibug
from livetrack.shape.crop import cut
from livetrack.shape.similarity import Similarity, as_complex, as_points
from tools.training.examples import REAL, Examples
from tools.training.markup import EYE_POINTS, FACE_POINTS, MESH, POINTS
from tools.training.networks import Face, load_weights
from tools.training.photographs import CROP, WORK, Photographs, photographs

# Log zoom + i roll, and whether it is mirrored. Their errors partly cancel.
_VIEWS = [(turn, flip) for turn in (-0.04 + 0.06j, 0, 0.04 - 0.06j) for flip in (False, True)]
_MIDDLE = (CROP - 1) / 2 * (1 + 1j)
_MESH_SHARE = 0.45  # of a label, where the mesh agrees with its own mirror image
_DROPPED = 0.012  # the share of photographs whose views differ most
TRUST = 0.25  # the weight of the network's own `visible`
# Ranked by how hidden their eyes seem, nearly all of the first share of frontal photographs have
# sunglasses, and some of the second do. Both were read off contact sheets: they are model-labelled.
_SHADED, _PERHAPS_SHADED = 0.024, 0.05
_STARTS = (0, -18, 18)  # crop pixels sideways: a profile's face is off the middle of its picture


@torch.no_grad()
def read(
    network: Face,
    people: Photographs,
    picture: np.ndarray,
    frame: Similarity,
    views: list[tuple[complex, bool]],
) -> np.ndarray:
    """(views, 108, 4): x, y and z in the picture's pixels, and the chance of being visible."""
    turns = [cmath.exp(turn) for turn, _ in views]
    frames = [frame.after(Similarity(turn, _MIDDLE * (1 - turn))) for turn in turns]
    flips = np.array([flip for _, flip in views])
    crops = np.array([cut(picture, each, CROP) for each in frames], "f4")
    crops[flips] = crops[flips, :, ::-1]
    found = network(torch.from_numpy(crops))[0].numpy()
    found[flips] = found[flips][:, people.mirror_of(FACE_POINTS)]
    found[flips, :, 0] = CROP - 1 - found[flips, :, 0]
    for points, each in zip(found, frames, strict=True):
        points[:, :2] = as_points(each.apply(as_complex(points[:, :2])))
        points[:, 2] *= abs(each.linear)
    return np.dstack([found[..., :3], 1 / (1 + np.exp(-found[..., 4]))])


def rarity(shapes: np.ndarray) -> np.ndarray:
    """Odds that favour what photographs lack: turned heads, shut eyes and open mouths."""
    lids = (shapes[:, ibug.LOWER_LIDS] - shapes[:, ibug.UPPER_LIDS]).imag.mean(axis=1)
    lips = (shapes[:, ibug.LOWER_LIP] - shapes[:, ibug.UPPER_LIP]).imag.mean(axis=1)
    oddness = np.abs(shapes - shapes.mean(axis=0)).mean(axis=1)
    shut, wide = lids < np.quantile(lids, 0.04), lips > np.quantile(lips, 0.96)
    profile = oddness > np.quantile(oddness, 0.9)
    return 1 + 1.5 * shut + 1.5 * wide + 1.5 * profile


def _settled(
    network: Face, people: Photographs, number: int, start: np.ndarray, sure: bool
) -> tuple[float, np.ndarray]:
    """How far the views differ, and their (108, 4) mean, from the start that they agree on best."""
    picture, reference, outcomes = people.pictures[number], people.reference, []
    for shift in _STARTS[: 1 if sure else None]:
        frame = reference.onto(start).after(Similarity(1, shift))
        for views in [_VIEWS[2:4]] * (0 if sure else 3) + [_VIEWS]:
            found = read(network, people, picture, frame, views)
            frame = reference.onto(as_complex(found.mean(axis=0)[:MESH, :2]))
        outcomes.append(
            (found[:, :MESH, :2].std(axis=0).mean() / abs(frame.linear), found.mean(axis=0))
        )
    return min(outcomes, key=lambda outcome: outcome[0])


def _mark_sunglasses(visible: np.ndarray, trust: np.ndarray, frontal: np.ndarray) -> None:
    """Having learned from drawn ones, the network is unsure of real ones, but ranks them well."""
    seen = visible[frontal][:, ibug.EYES].reshape(-1, 2, 6).mean(axis=2).max(axis=1)
    ranked = frontal[seen.argsort()]
    shaded = ranked[: int(_SHADED * len(ranked))]
    trust[ranked[: int(_PERHAPS_SHADED * len(ranked))]], trust[shaded] = 0, 1
    visible[shaded, ibug.EYES] = 0
    visible[np.ix_(shaded, EYE_POINTS.ravel())] = 0


def labelled(people: Photographs, network: Face | None) -> Examples:
    """With no network yet, only the mesh's sure labels have any odds."""
    count, meshed, reference = len(people.pictures), len(people.spread), people.reference
    points, visible = np.full((count, POINTS, 3), np.nan, "f4"), np.ones((count, POINTS), "f4")
    points[:meshed] = [people.points(number) for number in range(meshed)]
    points[meshed:] = points[:meshed].mean(axis=0)  # FairFace's pictures are aligned
    points[..., 2] -= points[:, ibug.EYES, 2].mean(axis=1, keepdims=True)
    sureness = ((0.05 - people.spread) / 0.03).clip(0, 1) * ((40 - abs(people.yaw)) / 15).clip(0, 1)
    odds = sureness = np.pad(sureness, (0, count - meshed))
    trust = np.full(count, TRUST, "f4")
    if network:
        spreads = np.zeros(count)
        for number, start in enumerate(as_complex(points[:, :MESH, :2])):
            spreads[number], own = _settled(network, people, number, start, sureness[number] > 0)
            mesh = points[number, FACE_POINTS]
            if not sureness[number]:
                points[number] = np.nan
            share = _MESH_SHARE * sureness[number]
            points[number, FACE_POINTS] = own[:, :3] + share * (mesh - own[:, :3])
            visible[number, FACE_POINTS] = own[:, 3]
        _mark_sunglasses(visible, trust, np.flatnonzero(sureness))
        odds = (spreads < np.quantile(spreads, 1 - _DROPPED)) * (1 + (trust == 1))
    shapes = np.array([reference.normalise(shape) for shape in as_complex(points[:, :MESH, :2])])
    gaze = np.full((count, 3), np.nan, "f4")
    return Examples(np.array(people.pictures), points, visible, gaze, trust, odds * rarity(shapes))


def main() -> None:
    weights = WORK / "face.npz"
    labelled(photographs(), load_weights(Face(), weights) if weights.exists() else None).save(REAL)


if __name__ == "__main__":
    main()
