"""What ICT's face lacks: the back of the head, eyeballs and teeth. In cm, y up and z forwards."""

import numpy as np
from scipy import sparse
from scipy.ndimage import uniform_filter1d
from scipy.sparse.linalg import spsolve

from tools.viewer_head.surface import borders, grid_triangles, neighbour_mean, unit

Mesh = tuple[np.ndarray, np.ndarray]  # vertices, and triangles

_SKULL_CENTRE, _SKULL_RADII = np.array([0, 4.9, 2.0]), np.array([8.2, 8.5, 10.0])
_NECK_Z, _NECK_RADII, _NECK_END = -0.3, np.array([5.8, 5.6]), -16.5
_RINGS = 14
_PULL = 0.3  # of the plain skull and neck, against the smoothness of the new surface


def with_back(face: np.ndarray, triangles: np.ndarray) -> Mesh:
    """Rings that close the face's outer border, joined to it as a thin plate would be."""
    rim, middle = borders(triangles)[0], np.array([0, 2, 1.5])
    shares = np.linspace(0, 1, _RINGS + 1)[1:, None, None]
    # The border doubles back behind the ears, where rings that followed it would fold.
    outwards = unit(uniform_filter1d(face[rim], 21, axis=0, mode="wrap") - middle)
    rays = unit((1 - shares) * outwards + shares * (0, 0, -1)).reshape(-1, 3)
    along = middle + np.arange(0, 20, 0.05)[:, None, None] * rays
    in_skull = np.linalg.norm((along - _SKULL_CENTRE) / _SKULL_RADII, axis=2) < 1
    in_neck = np.linalg.norm((along[..., ::2] - (0, _NECK_Z)) / _NECK_RADII, axis=2) < 1
    inside = in_skull | (in_neck & (along[..., 1] > _NECK_END) & (along[..., 1] < 2))
    count = len(rays) - len(rim) + 1  # the last ring is one point
    plain = along[inside.argmin(axis=0), np.arange(len(rays))][:count]
    rings = np.vstack(
        [rim, len(face) + np.arange(len(rays)).clip(0, count - 1).reshape(_RINGS, -1)]
    )
    added = grid_triangles(np.column_stack([rings, rings[:, 0]]))
    triangles = np.vstack([triangles, added[added[:, 1] != added[:, 2]]])

    bending = (sparse.eye_array(len(face) + count) - neighbour_mean(triangles)).tocsc()
    known, free = bending[:, : len(face)], bending[:, len(face) :]
    pull = _PULL * np.linspace(0, 7, count).clip(0, 1) ** 2
    system = free.T @ free + sparse.diags_array(pull)
    back = spsolve(system.tocsc(), pull[:, None] * plain - free.T @ (known @ face))
    return np.vstack([face, back]), triangles


def eyeball(centre: np.ndarray, radius: float) -> Mesh:
    """Its front, and a little more."""
    away, turn = np.meshgrid(
        np.linspace(0.01, 1.9, 12), np.linspace(0, 2 * np.pi, 21), indexing="ij"
    )
    ball = np.stack([np.sin(away) * np.cos(turn), np.sin(away) * np.sin(turn), np.cos(away)], -1)
    triangles = grid_triangles(np.arange(away.size).reshape(away.shape))
    return centre + radius * ball.reshape(-1, 3), np.vstack([triangles, _fan(away.shape[1] - 1)])


def teeth(top: float, bottom: float, front: float) -> tuple[Mesh, np.ndarray]:
    """A row, and how far each vertex lies in the gap between two teeth, from 0 to 1."""
    across = np.linspace(-6, 6, 61)
    gap = np.cos(np.pi * across) ** 16
    angle = 0.36 * across / (1 + 0.045 * np.abs(across))
    x, z = 2.35 * np.sin(angle), front - 2.7 * (1 - np.cos(angle)) - 0.03 * gap
    rows = [np.column_stack([x, np.full_like(x, y), z]) for y in (top, bottom)]
    triangles = grid_triangles(np.arange(2 * len(x)).reshape(2, -1))
    return (np.vstack(rows), triangles), np.tile(gap, 2)


def _fan(count: int) -> np.ndarray:
    return np.array([(0, number, number + 1) for number in range(1, count - 1)])
