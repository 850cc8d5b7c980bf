"""Where the face will be. The detectors are steadiest when it sits alike in every crop."""

import cv2
import numpy as np

from livetrack.shape.crop import cut
from livetrack.tracking.stages.records import Frame, State


def predict(state: State, image: np.ndarray, t: float) -> Frame:
    """Begin the frame's record with the crop that the motion model expects the face in."""
    similarity = state.motion.predict(t)
    crop = cut(image, similarity, state.locator.model.crop_size)
    return Frame(t, similarity, crop, cv2.mean(crop)[0])


def is_dark(state: State, frame: Frame) -> bool:
    """Whether the frame is a missing measurement, as are half of some infrared cameras'."""
    # One that is wholly black shows no scene at all, so the face is lost at once.
    config, is_recent = state.config, frame.t - state.t < state.config.lost_after
    return 1 < frame.light < config.dark_frame * state.light and is_recent
