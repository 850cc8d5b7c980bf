"""The statistics of faces that the model file holds: the graph, the dense graph and the head."""

from typing import Any

import numpy as np
from scipy.spatial import Delaunay

from livetrack.shape import ibug
from livetrack.shape.head import Head
from livetrack.shape.similarity import SolidReference, as_complex, as_points
from tools.training import markup
from tools.training.markup import FACE_POINTS, MESH

EYE_CORNERS_APART = 9.0  # cm, in an average adult
_MODES = 130
_DETECTOR_NOISE = 0.25  # crop pixels
_POSE_NOISE = 0.004  # square cm by which a detector misplaces even the most rigid point


def on_reference(faces: np.ndarray, reference: SolidReference, mirror: np.ndarray) -> np.ndarray:
    """(n, 546, 3) faces on the reference, with depths from the eyes; then their mirror images."""
    laid = np.empty_like(faces)
    for face, result in zip(faces, laid, strict=True):
        similarity = reference.onto(as_complex(face[:MESH, :2]))
        result[:, :2] = as_points(similarity.undo(as_complex(face[:, :2])))
        result[:, 2] = (face[:, 2] - face[ibug.EYES, 2].mean()) / abs(similarity.linear)
    return np.vstack([laid, laid[:, mirror] * (-1, 1, 1) + (2 * reference.centre.real, 0, 0)])


def graph_arrays(faces: np.ndarray, reference: SolidReference) -> dict[str, Any]:
    """`followers` is the regression of every measured point on the landmarks."""
    deviations = (faces[:, :MESH, :2] - as_points(reference.shape)).reshape(len(faces), -1)
    covariance = deviations.T @ deviations / len(faces)
    measured = faces[:, FACE_POINTS]
    mean = measured.mean(axis=0)
    # The faces are all framed alike, so add the shifts, zoom and roll that a tracker meets.
    centred = as_complex(mean[:, :2]) - reference.centre
    moves = np.array([1 + 0 * centred, 1j + 0 * centred, centred, 1j * centred])
    rigid = np.dstack([as_points(moves), np.outer([0, 0, 1, 0], mean[:, 2])]) * len(faces) ** 0.5
    outputs = np.vstack([measured - mean, rigid])
    inputs = outputs[:, :MESH, :2].reshape(len(outputs), -1)
    normal = inputs.T @ inputs + len(faces) * _DETECTOR_NOISE**2 * np.eye(2 * MESH)
    followers = np.linalg.solve(normal, inputs.T @ outputs.reshape(len(outputs), -1))
    followers = followers.T.reshape(-1, 3, MESH, 2)
    followers[:MESH, :2] = np.eye(2 * MESH).reshape(MESH, 2, MESH, 2)
    return {
        "mean": reference.shape,
        "extra_mean": as_complex(mean[MESH:, :2]),
        "covariance": covariance,
        "triangles": Delaunay(as_points(reference.shape)).simplices,
        "followers": followers.astype("f4"),
    }


def dense_arrays(faces: np.ndarray) -> dict[str, Any]:
    mean = faces.mean(axis=0)
    deviations = (faces - mean).reshape(len(faces), -1)
    variances, vectors = np.linalg.eigh(deviations.T @ deviations / len(faces))
    modes = (vectors[:, -_MODES:] * np.sqrt(variances[-_MODES:])).T[::-1]
    # A vertex's anchor is the measured point that it moves with most closely.
    some = faces[:: 1 + len(faces) // 1000]
    spreads = [(some[:, MESH:] - some[:, [point]]).var(axis=0).sum(axis=1) for point in FACE_POINTS]
    return {
        "dense_mean": mean.astype("f4"),
        "dense_modes": modes.reshape(_MODES, -1, 3).astype("f2"),
        "dense_count": MESH + markup.SKIN_VERTICES,
        "detected": FACE_POINTS,
        "mesh": np.arange(MESH, markup.POINTS),
        "mesh_anchors": np.argmin(spreads, axis=0),
    }


def head_arrays(mean: np.ndarray, faces: np.ndarray) -> dict[str, Any]:
    """`mean` is (546, 3), from the front. A point weighs less the more it varies on the head."""
    shape, measured = mean[FACE_POINTS].astype(float), faces[:, FACE_POINTS]
    # The origin is between the ears, which is about where a head turns.
    shape -= shape[[1, 15]].mean(axis=0)
    shape *= EYE_CORNERS_APART / np.ptp(shape[list(ibug.OUTER_EYE_CORNERS), 0])
    weights = np.ones(len(shape))
    for _ in range(3):
        head = Head({"head_shape": shape, "head_weights": weights})
        fronts = np.array([head.fit(as_complex(f[:, :2]), f[:, 2]).front for f in measured])
        weights = 1 / (np.square(fronts - shape).mean(axis=(0, 2)) + _POSE_NOISE)
    # What expression moves must not move the pose, however seldom the pictures show it.
    moving = [*range(3, 14), *range(17, 27), *range(48, MESH), *ibug.UPPER_LIDS, *ibug.LOWER_LIDS]
    still = [10, 67, 297, 230, 450, 234, 454]
    moving += [MESH + n for n, vertex in enumerate(markup.EXTRA) if vertex not in still]
    weights[moving] *= 0.02
    return {"head_shape": shape, "head_weights": weights}
