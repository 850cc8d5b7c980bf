"""Writes the viewer's head.json.gz: the head, and the lines that it draws the mesh with."""

import gzip
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import orjson
from scipy.spatial import Delaunay

from livetrack.behaviour.blendshapes import BLENDSHAPES
from tools import data
from tools.training import markup
from tools.viewer_head import parts
from tools.viewer_head.paint import skin_colours
from tools.viewer_head.surface import borders

OUT = data.ROOT / "livetrack" / "view" / "static" / "head.json.gz"
_UNIT = 0.005  # cm
_EYE_RADIUS = 1.33  # cm
_ENAMEL = np.array([236, 234, 226])
_CREDIT = (
    "Made from ICT-FaceKit. Copyright (c) 2020 USC Institute for Creative Technologies. "
    "MIT License: see livetrack/models/face/NOTICE."
)


def head(ict: Mapping[str, np.ndarray]) -> dict[str, Any]:
    """Places and moves are in `unit`s. Each list holds the steps from one row to the next."""
    face, marks = ict["neutral"][:-2].astype(float), ict["neutral"][ict["landmarks"]]
    vertices, triangles = parts.with_back(face, ict["triangles"].astype(int))
    meshes, colours = [(vertices, triangles)], [skin_colours(vertices, triangles, marks)]
    for top, bottom, front in ((-2.6, -3.85, 10.1), (-3.7, -4.8, 9.8)):
        row, gaps = parts.teeth(top, bottom, front)
        meshes.append(row)
        colours.append((1 - 0.3 * gaps - 0.5 * (row[0][:, 0] / 2.5) ** 4)[:, None] * _ENAMEL)
    lids = face[np.concatenate(borders(triangles)[1:])]
    for iris in ict["neutral"][-2:]:
        meshes.append(parts.eyeball(_behind(iris, lids), _EYE_RADIUS))
        colours.append(np.zeros_like(meshes[-1][0]))
    starts = np.cumsum([0, *(len(mesh[0]) for mesh in meshes)])
    vertices = np.vstack([mesh[0] for mesh in meshes])

    moves = {}
    for name in BLENDSHAPES:
        ours = np.zeros_like(vertices)
        ours[: len(face)] = ict["expression"][_sources_of(name, ict["names"]), :-2].sum(axis=0)
        if name == "jawOpen":  # the lower teeth go with the chin
            ours[starts[2] : starts[3]] = 0.9 * ours[ict["landmarks"][8]] * (1, 1, 0.6)
        moves[name] = _steps(ours / _UNIT)
    return {
        "credit": _CREDIT,
        "unit": _UNIT,
        "vertices": _steps(vertices / _UNIT),
        "colours": _steps(np.vstack(colours)),
        "triangles": _steps(np.vstack([m[1] + s for m, s in zip(meshes, starts, strict=False)])),
        "eyeTriangles": sum(len(mesh[1]) for mesh in meshes[3:]),
        "moves": moves,
    }


def _sources_of(name: str, names: np.ndarray) -> np.ndarray:
    """ICT writes `_L` for `Left`, and has two halves of `browInnerUp`."""
    theirs = name if name in names else re.sub(r"(L)eft$|(R)ight$", r"_\1\2", name)
    return np.flatnonzero(np.isin(names, [theirs, f"{theirs}_L", f"{theirs}_R"]))


def _behind(iris: np.ndarray, lids: np.ndarray) -> np.ndarray:
    """The centre of the eyeball that touches the middle of that eye's lids."""
    edge = lids[np.abs(lids[:, 0] - iris[0]) < 0.9]
    depths = np.sqrt(_EYE_RADIUS**2 - np.square(edge - iris)[:, :2].sum(axis=1))
    return np.append(iris[:2], np.median(edge[:, 2] - depths))


def _steps(rows: np.ndarray) -> list[int]:
    return np.diff(np.rint(rows).astype(int), axis=0, prepend=0).ravel().tolist()


def mesh_lines(model: Mapping[str, np.ndarray]) -> list[list[int]]:
    """Pairs of the mesh's vertices: the mean face, unrolled and triangulated, less its holes."""
    mean = model["dense_mean"][model["mesh"][: markup.SKIN_VERTICES]].astype(float)
    mean -= mean[markup.OVAL].mean(axis=0)
    flat = mean[:, :2] / (3 * np.ptp(mean[:, 2]) - mean[:, 2:])
    triangles = Delaunay(flat).simplices
    outlines: list[Any] = [markup.OVAL, markup.LIPS, *markup.EYES]
    for outline in outlines:
        triangles = triangles[~np.isin(triangles, outline).all(axis=1)]
    pairs = np.stack([triangles, np.roll(triangles, 1, axis=1)], axis=2).reshape(-1, 2)
    return np.unique(np.sort(pairs), axis=0).tolist()


def main() -> None:
    ict = dict(np.load(data.DATA / "ict-facekit.npz"))
    model = np.load(data.ROOT / "livetrack" / "models" / "face" / "model.npz")
    contents = head(ict) | {"meshLines": mesh_lines(model)}
    OUT.write_bytes(gzip.compress(orjson.dumps(contents), mtime=0))
    print(f"wrote {OUT}: {OUT.stat().st_size / 1000:.0f} kB")


if __name__ == "__main__":
    main()
