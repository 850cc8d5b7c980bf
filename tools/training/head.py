"""Learns the 3D face shape from the landmarks of many faces, by structure from motion."""

import numpy as np

from livetrack.behaviour.head import FILE
from livetrack.shape import ibug
from livetrack.shape.similarity import as_points
from tools import data
from tools.training import faces
from tools.training.relabel import LABELS

EYE_CORNERS_APART = 9.0  # cm, in an average adult
_FRONTAL = 0.35  # the sine of a yaw, up to which a face shows how faces differ


def main() -> None:
    reference = faces.reference()
    shapes = np.array([e.shape for e in faces.model_labelled(LABELS) if e.labelled])
    shapes = np.concatenate([shapes, data.mirrored(shapes, 1)])
    seen = as_points(np.array([reference.normalise(shape) for shape in shapes]) - reference.centre)
    # Depth and its mirror image fit alike, so start with the nose in front.
    depth = 0.7 * np.abs(reference.shape - reference.shape[30])
    head = np.column_stack([as_points(reference.shape - reference.centre), depth - depth.mean()])
    for _ in range(40):
        left, scales, right = np.linalg.svd(seen.swapaxes(1, 2) @ np.linalg.pinv(head).T, False)
        cameras = left @ right * scales.mean(axis=1)[:, None, None]
        head = np.linalg.lstsq(cameras.reshape(-1, 3), seen.swapaxes(1, 2).reshape(-1, len(head)))[
            0
        ].T
    residuals = (seen - head @ cameras.swapaxes(1, 2))[np.abs((left @ right)[:, 0, 2]) < _FRONTAL]
    centimetres = EYE_CORNERS_APART / np.ptp(head[list(ibug.OUTER_EYE_CORNERS), 0])
    residuals = centimetres * residuals.reshape(len(residuals), -1)
    covariance = (residuals.T @ residuals / len(residuals)).astype(np.float32)
    # The origin is between the ears, which is about where a head turns.
    shape = centimetres * (head - head[[1, 15]].mean(axis=0))
    np.savez_compressed(FILE, shape=shape, covariance=covariance)


if __name__ == "__main__":
    main()
