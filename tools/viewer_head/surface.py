"""A triangle mesh's borders, neighbours and normals."""

import numpy as np
from scipy import sparse


def borders(triangles: np.ndarray) -> list[np.ndarray]:
    """The vertices round each hole, in the direction of their triangles. The longest is first."""
    edges = {(a, b) for t in triangles.tolist() for a, b in zip(t, t[1:] + t[:1], strict=True)}
    following = {a: b for a, b in sorted(edges) if (b, a) not in edges}
    loops = []
    while following:
        loop = [next(iter(following))]
        while (vertex := following.pop(loop[-1])) != loop[0]:
            loop.append(vertex)
        loops.append(np.array(loop))
    return sorted(loops, key=len, reverse=True)


def neighbour_mean(triangles: np.ndarray) -> sparse.csr_array:
    """The matrix that takes the mean of each vertex's neighbours."""
    pairs = triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()
    near = sparse.coo_array((np.ones(triangles.size), pairs)).tocsr()
    near = (near + near.T > 0).astype(float)
    return sparse.diags_array(1 / near.sum(axis=1)) @ near


def normals(vertices: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    a, b, c = vertices[triangles.T]
    sums = np.zeros_like(vertices)
    np.add.at(sums, triangles, np.cross(b - a, c - a)[:, None])
    return unit(sums)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def grid_triangles(rows: np.ndarray) -> np.ndarray:
    """Those between a (rows, columns) grid of vertex numbers."""
    a, b, c, d = rows[:-1, :-1], rows[:-1, 1:], rows[1:, :-1], rows[1:, 1:]
    return np.stack([b, a, c, b, c, d], axis=-1).reshape(-1, 3)
