"""Brushes for the training pictures. Points are (n, 2) or (n, 3), in pixels."""

import cv2
import numba
import numpy as np

from tools.training.photographs import SIDE

Rng = np.random.Generator
_SHIFT = 3  # bits of a coordinate that OpenCV takes as its fraction


@numba.njit(cache=True, fastmath=True)
def rasterise(
    points: np.ndarray,
    attributes: np.ndarray,
    triangles: np.ndarray,
    depth: np.ndarray,
    drawn: np.ndarray,
) -> None:
    """Interpolate (vertices, k) `attributes` into (k, h, w) `drawn`, where nearer than `depth`."""
    height, width = depth.shape
    for a, b, c in triangles:
        ax, bx, cx = points[a, 0], points[b, 0], points[c, 0]
        ay, by, cy = points[a, 1], points[b, 1], points[c, 1]
        area = (bx - ax) * (cy - ay) - (cx - ax) * (by - ay)
        if abs(area) < 1e-6:
            continue
        for y in range(max(0, int(min(ay, by, cy))), min(height, int(max(ay, by, cy)) + 1)):
            for x in range(max(0, int(min(ax, bx, cx))), min(width, int(max(ax, bx, cx)) + 1)):
                q = ((x - ax) * (cy - ay) - (cx - ax) * (y - ay)) / area
                r = ((bx - ax) * (y - ay) - (x - ax) * (by - ay)) / area
                p = 1 - q - r
                z = p * points[a, 2] + q * points[b, 2] + r * points[c, 2]
                if min(p, q, r) > -1e-4 and z < depth[y, x]:
                    depth[y, x] = z
                    for k in range(len(drawn)):
                        drawn[k, y, x] = (
                            p * attributes[a, k] + q * attributes[b, k] + r * attributes[c, k]
                        )


def _fixed(points: np.ndarray) -> np.ndarray:
    return np.rint(points[..., :2] * 2**_SHIFT).astype(np.int32)


def blurred(image: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(image, (0, 0), sigma)


def polygon(points: np.ndarray, blur: float = 0.7) -> np.ndarray:
    """A soft mask, from 0 to 1."""
    mask = np.zeros((SIDE, SIDE), "f4")
    cv2.fillPoly(mask, [_fixed(points)], 1.0, cv2.LINE_8, _SHIFT)
    return blurred(mask, blur)


def hull(points: np.ndarray, blur: float = 0.7) -> np.ndarray:
    return polygon(cv2.convexHull(points[:, :2].astype("f4"))[:, 0], blur)


def stroke(image: np.ndarray, points: np.ndarray, shade: float, width: float) -> None:
    thickness = max(1, round(width))
    cv2.polylines(image, [_fixed(points)], False, float(shade), thickness, cv2.LINE_8, _SHIFT)


def oval(radii: np.ndarray | tuple[float, float], power: float = 1.0) -> np.ndarray:
    """(25, 2): a closed outline about 0. A power below 1 makes it squarer."""
    angles = np.linspace(0, 2 * np.pi, 25)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return np.sign(circle) * np.abs(circle) ** power * radii


def cloud(rng: Rng, cells: int, side: int = SIDE) -> np.ndarray:
    """Smooth noise of about unit variance."""
    noise = rng.standard_normal((cells, cells), "f4")
    return cv2.resize(noise, (side, side), interpolation=cv2.INTER_CUBIC)


def paint(image: np.ndarray, shade: np.ndarray | float, alpha: np.ndarray) -> None:
    image += (shade - image) * alpha


def to_bytes(image: np.ndarray) -> np.ndarray:
    return (image + 0.5).clip(0, 255).astype(np.uint8)
