"""The head's colours, by vertex. It is a clay figure, so that it can stand for anyone."""

import numpy as np
from scipy.spatial import KDTree

from livetrack.shape import ibug
from tools.viewer_head.surface import borders, neighbour_mean, normals

_CLAY, _LIPS, _HAIR = np.array([[188, 200, 216], [176, 140, 162], [48, 58, 80]])


def skin_colours(vertices: np.ndarray, triangles: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """(vertices, 3) RGB. `marks` is the (68, 3) landmarks."""
    colours, smooth = np.tile(_CLAY, (len(vertices), 1)), neighbour_mean(triangles)
    upper, lower = marks[48:55], marks[[48, 59, 58, 57, 56, 55, 54]]
    x, y, z = vertices.T
    top, bottom = (np.interp(x, *edge[:, :2].T) for edge in (upper, lower))
    lips = (np.minimum(top - y, y - bottom) / 0.15 + 0.5).clip(0, 1) * (z > 9)
    lips *= ((marks[54, 0] - np.abs(x)) / 0.3).clip(0, 1)
    layers = [(_LIPS, lips)]
    for brow in (marks[ibug.RIGHT_BROW], marks[ibug.LEFT_BROW][::-1]):
        along = np.linspace(0, 4, 60)
        curve = np.transpose([np.interp(along, range(5), axis) for axis in brow.T]) - (0, 0.3, 0)
        distance, nearest = KDTree(curve).query(vertices)
        layers.append((_HAIR, 0.8 * np.exp(-((distance / (0.26 + 0.05 * along[nearest])) ** 3))))
    lids = np.concatenate(borders(triangles)[1:])
    lashes = np.exp(-((KDTree(vertices[lids]).query(vertices)[0] / 0.22) ** 2))
    layers.append((_HAIR, lashes * np.where(y > marks[36, 1], 0.95, 0.4)))
    for colour, amount in layers:
        colours = colours + amount[:, None] * (colour - colours)

    # Hollows get less light: they lie below a smoothed copy of the surface.
    smoothed = vertices
    for _ in range(25):
        smoothed = smooth @ smoothed
    depth = smooth @ ((smoothed - vertices) * normals(vertices, triangles)).sum(axis=1)
    return colours * (1 - 1.5 * depth).clip(0.35, 1)[:, None]
