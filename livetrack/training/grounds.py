"""Cuts an object out of its picture, and makes up other grounds for it to lie on."""

from functools import cache

import cv2
import numpy as np

from livetrack.shape.similarity import as_points

_LEAST_OUTLINE = 8  # points
_TRACED = 0.8  # of the objects: fingers that touch may cross the outline over itself
_REACH, _MARGIN = 0.4, 0.3  # spreads: how far an object may pass its points; the ground beyond
_LEAST_KEPT = 0.3  # of the points' convex hull
_SUBPIXEL = 4  # bits


def are_outlines(shapes: np.ndarray) -> bool:
    """Whether the points run once round the object, so that a line through them encloses it."""
    if not len(shapes) or shapes.shape[1] < _LEAST_OUTLINE:
        return False
    turns = np.angle(np.roll(steps := np.roll(shapes, -1, 1) - shapes, -1, 1) * steps.conj())
    once_round = np.abs(np.abs(turns.sum(axis=1)) - 2 * np.pi) < 1
    # A skeleton's points double back at the end of each limb, and jump to the next.
    smooth = (np.abs(turns) > 0.9 * np.pi).mean() < 0.1 and np.median(np.abs(turns)) < np.pi / 3
    return bool(smooth and once_round.mean() >= _TRACED)


def outlined(size: tuple[int, ...], shape: np.ndarray) -> np.ndarray:
    """A mask of that size: 255 within the line through the points."""
    corners = np.rint(as_points(shape) * 2**_SUBPIXEL).astype(np.int32)
    return cv2.fillPoly(np.zeros(size[:2], np.uint8), [corners], 255, cv2.LINE_8, _SUBPIXEL)


def hull_of(size: tuple[int, ...], shape: np.ndarray, margin: float) -> np.ndarray:
    """A mask of that size: 255 within `margin` pixels of the points' convex hull."""
    hull = cv2.convexHull(np.rint(as_points(shape)).astype(np.int32))
    mask = cv2.fillConvexPoly(np.zeros(size[:2], np.uint8), hull, 255)
    return cv2.polylines(mask, [hull], True, 255, max(round(2 * margin), 1))


def segmented(colour: np.ndarray, shape: np.ndarray) -> np.ndarray | None:
    """GrabCut's mask of the object that the points lie on, or None if it loses the object."""
    if len(shape) < 3 or not np.ptp(colour, axis=2).any():
        return None  # grey levels alone do not tell an object from its shadow
    spread = float(shape.std())
    hull, near, around = (
        hull_of(colour.shape, shape, margin * spread) > 0
        for margin in (0, _REACH, _REACH + _MARGIN)
    )
    if not hull.any() or np.array_equal(near, around):
        return None  # the picture shows none of the object, or none of its ground
    labels = np.select([hull, near], [cv2.GC_PR_FGD, cv2.GC_PR_BGD], cv2.GC_BGD).astype(np.uint8)
    x, y = np.rint(as_points(shape)).astype(int).clip(0, np.array(labels.shape[::-1]) - 1).T
    dots = np.zeros_like(labels)
    dots[y, x] = 1
    labels[cv2.dilate(dots, np.ones((3, 3), np.uint8)) > 0] = cv2.GC_FGD
    left, top, width, height = cv2.boundingRect(around.astype(np.uint8))
    box = np.s_[top : top + height, left : left + width]
    cv2.setRNGSeed(0)
    behind, front = np.zeros((2, 1, 65))  # room for OpenCV's two colour models
    labels[box] = cv2.grabCut(
        colour[box], labels[box].copy(), (0, 0, 0, 0), behind, front, 3, cv2.GC_INIT_WITH_MASK
    )[0]
    rims = cv2.findContours(labels & 1, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    mask = cv2.drawContours(np.zeros_like(labels), rims, -1, 255, -1)  # with its holes filled
    # A point that the cut did not reach is left as a dot, which the erosion takes away.
    body = cv2.erode(mask, np.ones((4, 4), np.uint8))
    reached = cv2.dilate(body, np.ones((9, 9), np.uint8))[y, x] > 0
    return mask if reached.mean() > 0.9 and (mask[hull] > 0).mean() > _LEAST_KEPT else None


@cache
def scenes(held_out: bool) -> list[np.ndarray]:
    """Those for training, or others for validation."""
    rng = np.random.default_rng([3, held_out])
    return [make(rng) for make in (dead_leaves, busy_ground, busy_ground) * 12]


def smooth_ground(rng: np.random.Generator, side: int) -> np.ndarray:
    """A wall or a table, of any grey."""
    light = rng.normal(rng.uniform(0, 255), rng.uniform(0, 25), (3, 3)).clip(0, 255)
    return cv2.resize(light.astype(np.uint8), (side, side))


def dead_leaves(rng: np.random.Generator, side: int = 256) -> np.ndarray:
    """Shapes of all sizes, one over another, have the edges and corners of a real scene."""
    scene = np.full((side, side), rng.integers(256), np.uint8)
    middle, contrast = rng.uniform(60, 190), rng.uniform(15, 70)
    for size in np.sort(side / np.sqrt(rng.uniform(1, rng.uniform(20, 900), 300)))[::-1]:
        box = (rng.uniform(0, side, 2).tolist(), (size, size * rng.random()), rng.uniform(0, 180))
        grey = float(np.clip(rng.normal(middle, contrast), 0, 255))
        if rng.random() < 0.5:
            cv2.ellipse(scene, box, grey, -1, cv2.LINE_AA)
        else:
            cv2.fillConvexPoly(scene, cv2.boxPoints(box).astype(np.int32), grey, cv2.LINE_AA)
    return cv2.GaussianBlur(scene, (3, 3), 0.6)


def busy_ground(rng: np.random.Generator, side: int = 192) -> np.ndarray:
    """A room or a street: straight bars at right angles, of every width, and fine grain."""
    scene = dead_leaves(rng, side)
    contrast, count = rng.uniform(30, 100), int(rng.integers(20, 250))
    corners, sizes = rng.integers(-10, side, (count, 2)), side ** rng.uniform(0, 0.9, (count, 2))
    for (x, y), (width, height) in zip(corners.tolist(), sizes.astype(int).tolist(), strict=True):
        cv2.rectangle(scene, (x, y, width, height), rng.normal(128, contrast), -1)
    grain = cv2.GaussianBlur(rng.normal(0, 60 * rng.random() ** 2, scene.shape), (5, 5), 0.8)
    return np.clip(scene + grain, 0, 255).astype(np.uint8)
