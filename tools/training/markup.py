"""A face's 546 points: iBUG's 68, then the 478 of MediaPipe's mesh.

Each is x, y, z, with y down and z away from the camera. The lists below number the mesh.
"""

import numpy as np

from livetrack.shape import ibug

MESH = ibug.POINTS  # where the mesh starts
VERTICES, SKIN_VERTICES = 478, 468  # the last ten are the irises
POINTS = MESH + VERTICES

# fmt: off
OVAL = [10, 338, 297, 332, 284, 251, 389, 356, 454, 323, 361, 288, 397, 365, 379, 378, 400, 377,
        152, 148, 176, 149, 150, 136, 172, 58, 132, 93, 234, 127, 162, 21, 54, 103, 67, 109]
# Upper and lower edges, each from the outer corner. The right eye is first.
EYES = [
    ([33, 246, 161, 160, 159, 158, 157, 173, 133], [33, 7, 163, 144, 145, 153, 154, 155, 133]),
    ([263, 466, 388, 387, 386, 385, 384, 398, 362], [263, 249, 390, 373, 374, 380, 381, 382, 362]),
]
LIPS = ([78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308],
        [78, 95, 88, 178, 87, 14, 317, 402, 318, 324, 308])
IRISES = (468, 473)  # each centre is followed by four points on its rim
RIGID = [33, 133, 362, 263, 168, 6, 197, 195, 5, 4, 10, 151, 67, 297, 54, 284, 127, 356, 234, 454,
         116, 345]
# The vertices that the face network reads besides iBUG's points
EXTRA = [468, 473, 10, 9, 67, 297, 230, 450, 50, 280, 205, 425, 214, 434, 159, 386, 145, 374, 223,
         443, 129, 358, 185, 409, 146, 375, 80, 310, 88, 318, 18, 199, 52, 282, 55, 285, 234, 454,
         172, 397]
# iBUG's points 17 to 67, each the mean of some vertices
_INNER = [
    (70, 70, 46, 156), (63,), (105, 105, 66), (66, 66, 107), (107, 107, 107, 55, 55, 9),
    (336, 336, 336, 285, 285, 9), (296, 296, 336), (334, 334, 296), (293,), (300, 300, 276, 383),
    (168,), (6, 197), (195, 5), (4,),
    (98, 240, 240, 99), (97, 99), (2,), (326, 328), (327, 460, 460, 328),
    (33,), (160, 160, 159), (158, 158, 158, 157), (133, 155, 173), (153,), (144,),
    (362, 382, 398), (385, 385, 385, 384), (387, 387, 386), (263,), (373,), (380,),
    (61,), (39, 39, 40), (37,), (0,), (267,), (269, 269, 270),
    (291,), (405, 405, 321), (314,), (17,), (84,), (181, 181, 91),
    (78,), (82,), (13,), (312,), (308,), (317,), (14,), (87,),
]
# fmt: on
INNER_WEIGHTS = np.array([np.bincount(v, minlength=VERTICES) / len(v) for v in _INNER], "f4")

FACE_POINTS = np.append(np.arange(MESH), MESH + np.array(EXTRA))
"""Which of the 546 the face network reads."""
EYE_POINTS = MESH + np.array(
    [
        [*upper, *lower[1:-1], *iris]
        for (upper, lower), iris in zip(
            EYES, ([468, 469, 470, 471, 472], [473, 476, 475, 474, 477]), strict=True
        )
    ]
)
"""(2, 21): which the eye network reads in each eye. The lids, then the iris's centre and rim."""
EYE_CORNERS, EYE_IRIS = [0, 8], 16

_JAW_STEPS = 8  # places for each jaw point: on the oval, and further in


def rigid_fit(mesh: np.ndarray, mean: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """R and s with mesh = s mean R', by the rigid vertices. `mesh` may have leading axes."""
    seen = mesh[..., RIGID, :] - mesh[..., RIGID, :].mean(axis=-2, keepdims=True)
    model = mean[RIGID] - mean[RIGID].mean(axis=0)
    left, sizes, right = np.linalg.svd(np.swapaxes(seen, -1, -2) @ model)
    return left @ right, sizes.sum(axis=-1) / np.square(model).sum()


def jaw_weights(mean: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """(17, 8, 478): each jaw point on the oval, evenly spaced, and seven places further in."""
    a, b, c = mean[triangles.T, :2]

    def weights_at(place: np.ndarray) -> np.ndarray:
        uv = np.linalg.solve(np.stack([b - a, c - a], 2), (place - a)[..., None])[..., 0]
        barycentric = np.column_stack([1 - uv.sum(axis=1), uv])
        best, weights = barycentric.min(axis=1).argmax(), np.zeros(VERTICES)
        weights[triangles[best]] = barycentric[best]
        return weights

    path = OVAL[29:6:-1]  # from the right ear, round the chin
    along = np.append(0, np.cumsum(np.linalg.norm(np.diff(mean[path, :2], axis=0), axis=1)))
    weights = np.zeros((len(ibug.JAW), _JAW_STEPS, VERTICES), "f4")
    for point, distance in enumerate(np.linspace(0, along[-1], len(ibug.JAW))):
        for vertex, indicator in zip(path, np.eye(len(path)), strict=True):
            weights[point, :, vertex] = np.interp(distance, along, indicator)
        x, y, _ = weights[point, 0] @ mean
        for step in range(1, 1 if point == ibug.CHIN else _JAW_STEPS):
            inwards = 1 - 0.035 * step - 0.004 * step**2
            weights[point, step] = weights_at(np.array([x * inwards, y]))
    return weights


def with_ibug(mesh: np.ndarray, jaw: np.ndarray) -> np.ndarray:
    """(478, 3) as (546, 3). The jaw follows the outline when the head turns, as iBUG's does."""
    places = jaw @ mesh
    down = mesh[152, :2] - mesh[10, :2]
    outwards = places[..., :2] @ [down[1], -down[0]] / (down @ down)
    outwards *= np.sign(np.array(ibug.JAW) - ibug.CHIN)[:, None]
    shares = np.exp(150 * (outwards - outwards.max(axis=1)[:, None]) - 0.3 * np.arange(_JAW_STEPS))
    outline = (places * shares[..., None]).sum(axis=1) / shares.sum(axis=1)[:, None]
    return np.concatenate([outline, INNER_WEIGHTS @ mesh, mesh], dtype="f4")
