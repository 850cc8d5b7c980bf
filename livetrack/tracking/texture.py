"""The texture of a face whose shape is already known, as the tracker would take it."""

import numpy as np

from livetrack.behaviour.regions import Regions, regions_of
from livetrack.detector.model import Model
from livetrack.shape.crop import cut
from livetrack.tracking.steadier import grid_of


def texture_at(model: Model, image: np.ndarray, shape: np.ndarray) -> np.ndarray:
    aligner, pose = grid_of(model).aligner, model.reference.onto(shape)
    return aligner.texture(aligner.prepare(cut(image, pose, model.crop_size)), pose.undo(shape))


def regions_for(model: Model) -> Regions:
    return regions_of(model.shape, grid_of(model).aligner)
