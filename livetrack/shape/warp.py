"""The piecewise-affine warp from a pixel grid on the reference shape to any other shape."""

import numpy as np

from livetrack.shape.similarity import as_points


class PiecewiseAffine:
    """A grid of `side` x `side` pixels over a triangulated reference shape.

    The grid is a whole rectangle so that image filters apply to it. Pixels outside the mesh repeat
    its edge, and `inside` marks the others.
    """

    def __init__(self, reference: np.ndarray, triangles: np.ndarray, side: int) -> None:
        self.side = side
        self.pitch = float(np.ptp(as_points(reference), axis=0).max()) / (side + 1)
        axis = (np.arange(side) - (side - 1) / 2) * self.pitch
        middle = complex(*(as_points(reference).min(axis=0) + as_points(reference).max(axis=0))) / 2
        self.pixels = (middle + axis + 1j * axis[:, None]).ravel()

        # In parts, since the whole grid at once would take 9 MB.
        rows = (_nearest(reference[triangles], part) for part in np.array_split(self.pixels, 16))
        owner, weights, gaps = map(np.concatenate, zip(*rows, strict=True))
        self.inside, pixel = gaps < 1e-6, np.arange(side * side)
        self._vertices = np.ascontiguousarray(triangles[owner].T)
        self._weights = np.ascontiguousarray(weights.T, dtype=np.complex64)
        # (pixels, points): the warp is linear in the shape, and this is its derivative
        self.barycentric = np.zeros((side * side, len(reference)), np.float32)
        self.barycentric[pixel, self._vertices] = self._weights.real
        self._local_maps = local_affine_maps(reference, 0.5).astype(np.complex64)

    def positions(self, shape: np.ndarray) -> np.ndarray:
        """W(x; p): where each grid pixel lies on `shape`, as a map for cv2.remap.

        It has one row, since OpenCV would wake its thread pool to share out several.
        """
        corners = shape.astype(np.complex64).take(self._vertices)
        corners *= self._weights
        total = corners[0] + corners[1]
        total += corners[2]
        return total.view(np.float32).reshape(1, -1, 2)

    def compose(self, shape: np.ndarray, moves: np.ndarray) -> np.ndarray:
        """W(p) after W(dp), to first order: `moves` on the reference, carried onto `shape`."""
        along, against = self._local_maps.dot(shape.astype(np.complex64)).reshape(2, -1)
        return shape + (along * moves + against * moves.conj())


def _nearest(corners: np.ndarray, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each pixel's nearest triangle, its barycentric weights there, and its distance from it."""
    to_barycentric = np.linalg.inv(np.stack([corners.real, corners.imag, corners.real * 0 + 1], 1))
    clamped = (to_barycentric @ np.stack([pixels.real, pixels.imag, np.ones(len(pixels))])).clip(0)
    clamped /= clamped.sum(axis=1, keepdims=True)
    gaps = np.abs(np.einsum("tcf,tc->tf", clamped, corners) - pixels)
    owner, pixel = gaps.argmin(axis=0), np.arange(len(pixels))
    return owner, clamped[owner, :, pixel], gaps[owner, pixel]


def local_affine_maps(reference: np.ndarray, reach: float, conformal: bool = False) -> np.ndarray:
    """(2 * points, points): gives the a and b of the best z -> az + b conj(z) + c round each point.

    If `conformal`, b is 0 and its rows are left out. `reach` is a share of the shape's spread.
    A neighbourhood, unlike a point's own triangles, does not collapse when an eye or mouth shuts.
    """
    offsets = reference - reference[:, None]
    weights = np.exp(-0.5 * (np.abs(offsets) / (reach * reference.std())) ** 2) + 1e-3
    terms = [offsets] if conformal else [offsets, offsets.conj()]
    design = np.stack([*terms, np.ones_like(offsets)], axis=2)
    solutions = np.linalg.pinv(design * weights[..., None]) * weights[:, None]
    return np.concatenate(solutions.swapaxes(0, 1)[:-1])
