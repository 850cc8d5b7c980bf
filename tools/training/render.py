"""New pictures of photographed people, with exact labels: other poses, expressions and light."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from tools.training import markup
from tools.training.drawing import Rng, blurred, paint, polygon, rasterise, to_bytes
from tools.training.expressions import express
from tools.training.eyeballs import Eyeballs
from tools.training.markup import EYES, IRISES, LIPS, MESH, OVAL, VERTICES
from tools.training.photographs import SIDE, Photographs
from tools.training.wearables import Wearer, dress

_EYE, _MOUTH = 1, 3  # parts of the picture; the skin is 0, and the left eye _EYE + 1
_BEHIND = 0.16  # eye distances under the drawn surface, at which a point is hidden
_NO_GAZE = np.full(3, np.nan, "f4")

Placing = Callable[[np.ndarray], np.ndarray]


class Render(NamedTuple):
    picture: np.ndarray  # (SIDE, SIDE) uint8
    points: np.ndarray  # (546, 3)
    visible: np.ndarray  # (546,)
    gaze: np.ndarray  # (3,), or NaN where the eyes are the photograph's


class _Surface(NamedTuple):
    """For each pixel: where its texture lies in the photograph, and how it is shown."""

    u: np.ndarray
    v: np.ndarray
    light: np.ndarray
    alpha: np.ndarray
    part: np.ndarray
    depth: np.ndarray


def dressed(photographs: Photographs, pattern: np.ndarray, rng: Rng) -> Render:
    """A photograph as it is, but for what is worn. It keeps its own hair, ears and background."""
    number = rng.choice(photographs.sources)
    image, shape = photographs.pictures[number].astype("f4"), photographs.shape(number)

    def place(points: np.ndarray) -> np.ndarray:
        return photographs.placed(number, points)

    wearer, hidden = Wearer(image, shape, place, photographs.scale[number], pattern, rng), 0 * image
    while not hidden.any():
        hidden = dress(wearer, odds=1)
    points = photographs.points(number)
    visible = _visible(shape, 1 - _at(hidden, points))
    return Render(to_bytes(blurred(image, 0.5)), points, visible, _NO_GAZE)


def render(
    photographs: Photographs,
    number: int,
    scene: np.ndarray,
    pattern: np.ndarray,
    rng: Rng,
    wide: float = 0.6,
) -> Render:
    """That photograph, turned in 3D in front of `scene`. `wide` is the chance of a wide turn."""
    before, skin = photographs.shape(number), _skin_tone(photographs.pictures[number])
    new_eyes = rng.random() < 0.45 and photographs.lid_gap[number] > 0.055
    look = np.radians([rng.uniform(-38, 38), rng.uniform(-20, 27)])
    look *= new_eyes * rng.uniform(0.5, 1)
    shape = express(before, photographs.blendshapes, look[1], rng)
    turn, size = _another_turn(photographs, number, wide, rng), rng.uniform(88, 100)
    place = _camera(shape, turn, size, rng)
    donor = _mouth_donor(photographs, number, shape[14, 1] - shape[13, 1], rng)
    surface = _surface(photographs, number, donor, shape, place, rng)

    def texture(source: int) -> np.ndarray:
        picture = photographs.pictures[source]
        return cv2.remap(picture, surface.u, surface.v, cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE)

    image = texture(number).astype("f4")
    if donor != number:
        mouth, tone = surface.part == _MOUTH, _skin_tone(photographs.pictures[donor])
        image[mouth] = texture(donor)[mouth] * min(1.3, (skin + 10) / (tone + 10))
        if shape[14, 1] - shape[13, 1] > 0.12 and rng.random() < 0.75:
            _draw_cavity(image, mouth, shape, place, skin, rng)
    image *= surface.light
    paint(image, scene, 1 - blurred((1.6 * surface.alpha).clip(0, 1), 0.7))

    mesh, eyeballs = place(shape), Eyeballs(look[0], look[1], skin, rng)
    gaze = (turn @ eyeballs.ahead).astype("f4") if new_eyes else _NO_GAZE
    for side, ((upper, lower), iris) in enumerate(zip(EYES, IRISES, strict=True)):
        if new_eyes:
            mesh[iris : iris + 5] = place(eyeballs.iris(shape[[upper[0], upper[-1]]].mean(axis=0)))
            light = _at(surface.light, mesh[upper + lower]).mean()
            eyeballs.draw(image, surface.part == _EYE + side, mesh[iris], gaze, size, light)
        else:  # the photograph's iris lies on the surface that was drawn between the lids
            rim, lids = before[iris : iris + 5].copy(), (shape[upper] + shape[lower]) / 2
            depth = np.interp(rim[0, 0], *lids[np.argsort(lids[:, 0])].T[::2])
            rim[:, :2] += (depth - rim[0, 2]) * photographs.turn[number][2, :2]
            rim[:, 2] = depth
            mesh[iris : iris + 5] = place(rim)

    hidden = dress(Wearer(image, shape, place, size, pattern, rng), odds=0.7)
    points = markup.with_ibug(mesh, photographs.jaw)
    visible = 1 - _at(hidden, points)
    visible[17:] *= points[17:, 2] - _at(surface.depth, points[17:]) < _BEHIND * size
    return Render(to_bytes(blurred(image, 0.5)), points, _visible(shape, visible), gaze)


def _at(image: np.ndarray, points: np.ndarray) -> np.ndarray:
    x, y = np.rint(points[:, :2]).clip(0, SIDE - 1).astype(int).T
    return image[y, x]


def _visible(shape: np.ndarray, uncovered: np.ndarray) -> np.ndarray:
    """Shut lids hide an iris."""
    for iris, (upper, lower) in zip(IRISES, EYES, strict=True):
        uncovered[MESH + iris : MESH + iris + 5] *= shape[lower[4], 1] - shape[upper[4], 1] > 0.025
    return uncovered


def _skin_tone(picture: np.ndarray) -> float:
    return float(np.median(picture[70:150:4, 70:150:4]))


def _another_turn(photographs: Photographs, number: int, wide: float, rng: Rng) -> np.ndarray:
    """A wide turn goes the way that the head already faces, so that no unseen side comes round."""
    now, yaw = photographs.yaw[number], rng.normal(0, 7)
    if rng.random() < wide:
        side = np.sign(now) if abs(now) > 8 else rng.choice([-1, 1])
        yaw = side * rng.uniform(abs(now), 88) - now
    turns = Rotation.from_rotvec([[0, yaw, 0], [np.clip(rng.normal(0, 16), -40, 40), 0, 0]], True)
    return turns.as_matrix()[0] @ photographs.turn[number] @ turns.as_matrix()[1]


def _camera(shape: np.ndarray, turn: np.ndarray, size: float, rng: Rng) -> Placing:
    """A perspective view with the face in its middle, and slightly other proportions."""
    nearness, stretch = 1 / rng.uniform(3.5, 25), rng.lognormal(0, (0.03, 0.03, 0.08))

    def project(points: np.ndarray) -> np.ndarray:
        seen = (points * stretch) @ turn.T
        seen[:, :2] /= 1 + nearness * seen[:, 2:]
        return size * seen

    face = project(shape)[:, :2]
    shift = np.append((SIDE - 1 - face.min(axis=0) - face.max(axis=0)) / 2, 0)
    return lambda points: (project(points) + shift).astype("f4")


def _mouth_donor(photographs: Photographs, number: int, gap: float, rng: Rng) -> int:
    """A photograph whose lips are about that far apart, to lend its teeth and tongue."""
    if abs(gap - photographs.lip_gap[number]) <= 0.015 + 0.2 * photographs.lip_gap[number]:
        return number
    donors = photographs.by_lip_gap
    rank = min(int(np.searchsorted(photographs.lip_gap[donors], gap)), len(donors) - 25)
    return int(donors[np.clip(rank + rng.integers(-25, 25), 0, len(donors) - 1)])


def _strip(one: list[int], other: list[int]) -> np.ndarray:
    a, b = np.array(one), np.array(other)
    return np.vstack([np.transpose([a[:-1], a[1:], b[:-1]]), np.transpose([b[:-1], a[1:], b[1:]])])


def _surface(
    photographs: Photographs, number: int, donor: int, shape: np.ndarray, place: Placing, rng: Rng
) -> _Surface:
    """Two rings round the face stand for the ears, hair and neck. The outer one fades away."""
    before, count = photographs.shape(number), len(OVAL)
    middle = before[OVAL].mean(axis=0) * (0, 1, 1)

    def ringed(face: np.ndarray) -> np.ndarray:
        edge = face[OVAL] - middle
        rings = (
            edge * (wide, wide, 0.6) + (0, 0, back) for wide, back in ((1.16, 0.45), (1.5, 0.8))
        )
        return np.vstack([face, *(middle + ring for ring in rings)])

    inner = [VERTICES + k % count for k in range(count + 1)]
    rings = _strip(OVAL + OVAL[:1], inner), _strip(inner, [vertex + count for vertex in inner])
    triangles, points = np.vstack([photographs.triangles, *rings]), place(ringed(shape))
    flat = photographs.placed(number, before)[:, :2]
    centre = flat[OVAL].mean(axis=0)
    attributes = np.zeros((len(points), 5), "f4")
    attributes[:, :2] = np.vstack(
        [flat, *((flat[OVAL] - centre) * g + centre for g in (1.2, 1.55))]
    )
    attributes[:, 2] = _lit(points, ringed(photographs.mean), triangles, rng)
    attributes[:-count, 3] = 1

    depth, drawn = np.full((SIDE, SIDE), 1e9, "f4"), np.zeros((5, SIDE, SIDE), "f4")
    rasterise(points, attributes, triangles, depth, drawn)
    # The lids slide over an eye, and do not squeeze it.
    eyes, mouth = (
        photographs.placed(number, shape),
        photographs.placed(donor, photographs.shape(donor)),
    )
    for part, edges, source in (
        (_EYE, EYES[0], eyes),
        (_EYE + 1, EYES[1], eyes),
        (_MOUTH, LIPS, mouth),
    ):
        rim = edges[0] + edges[1]
        attributes[rim, :2], attributes[rim, 2] = source[rim, :2], attributes[rim, 2].mean()
        attributes[rim, 4] = part
        rasterise(points, attributes, _strip(*edges), depth, drawn)
    return _Surface(drawn[0], drawn[1], drawn[2], drawn[3], np.rint(drawn[4]), depth)


def _lit(points: np.ndarray, frontal: np.ndarray, triangles: np.ndarray, rng: Rng) -> np.ndarray:
    """Each vertex's gain under a random lamp. Half of the renders keep the photograph's light."""
    if rng.random() < 0.5:
        return np.ones(len(points))
    turned, facing = (
        np.cross(c[:, 1] - c[:, 0], c[:, 2] - c[:, 0])
        for c in (points[triangles], frontal[triangles])
    )
    normals = np.zeros_like(points)
    np.add.at(normals, triangles.ravel(), np.repeat(-np.sign(facing[:, 2:]) * turned, 3, axis=0))
    lamp = np.append(rng.normal(0, (1, 0.6)), -rng.random())
    cosines = normals @ lamp / (np.linalg.norm(normals, axis=1) * np.linalg.norm(lamp) + 1e-9)
    return 1 + rng.uniform(0, 0.85) * (1.5 * cosines.clip(0) - 1)


def _draw_cavity(
    image: np.ndarray, mouth: np.ndarray, shape: np.ndarray, place: Placing, skin: float, rng: Rng
) -> None:
    """Few photographs have a wide mouth to lend, so darken it between the teeth."""
    upper, lower = shape[LIPS[0]], shape[LIPS[1]]
    gap = lower[5, 1] - upper[5, 1]
    upper[:, 1] = np.minimum(upper[:, 1] + rng.uniform(0, 0.08), lower[:, 1])
    lower[:, 1] = np.maximum(lower[:, 1] - rng.uniform(-0.04, 0.05), upper[:, 1])
    cavity = np.vstack([upper, lower[::-1]])
    tongue = polygon(place(cavity * (0.8, 1, 1) + (0, gap * rng.uniform(0.25, 0.9), 0)), 2.5)
    shade = skin * (rng.uniform(0.05, 0.3) + tongue * rng.uniform(0.2, 0.9))
    paint(image, shade, polygon(place(cavity), 1.2) * mouth)
