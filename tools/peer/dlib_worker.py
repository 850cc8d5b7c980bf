"""Trains and runs dlib's shape predictor, under the peer's Python."""

import pickle
import sys

import cv2
import dlib
import numpy as np

ZOOM = 4  # dlib's points are whole pixels


def _picture_and_box(image: np.ndarray, points: np.ndarray) -> tuple:
    zoomed = (points + 0.5) * ZOOM - 0.5
    box = dlib.rectangle(*map(round, [*zoomed.min(axis=0), *zoomed.max(axis=0)]))
    parts = [dlib.point(*map(round, point)) for point in zoomed.tolist()]
    return cv2.resize(image, None, None, ZOOM, ZOOM), dlib.full_object_detection(box, parts)


def main() -> None:
    training, testing = (
        [_picture_and_box(*pair) for pair in pairs] for pairs in pickle.load(sys.stdin.buffer)
    )
    # The settings of dlib's own example for a small set
    options = dlib.shape_predictor_training_options()
    options.oversampling_amount, options.nu, options.tree_depth = 300, 0.05, 2
    predictor = dlib.train_shape_predictor(
        [image for image, _ in training], [[shape] for _, shape in training], options
    )
    found = [[(p.x, p.y) for p in predictor(image, shape.rect).parts()] for image, shape in testing]
    pickle.dump((np.array(found) + 0.5) / ZOOM - 0.5, sys.stdout.buffer)


if __name__ == "__main__":
    main()
