"""The texture of a face whose shape is already known, as the tracker would take it."""

from functools import lru_cache

import numpy as np

from livetrack.behaviour.face_regions import FaceRegions
from livetrack.behaviour.regions import Regions, one_region
from livetrack.detector.model import Model
from livetrack.shape.crop import cut
from livetrack.tracking.steadier import grid_of


def texture_at(model: Model, image: np.ndarray, shape: np.ndarray) -> np.ndarray:
    aligner, pose = grid_of(model).aligner, model.reference.onto(shape)
    return aligner.texture(aligner.prepare(cut(image, pose, model.crop_size)), pose.undo(shape))


@lru_cache(maxsize=4)
def regions_for(model: Model) -> Regions:
    if model.is_face:
        return FaceRegions(model.shape, grid_of(model).aligner)
    return one_region(model.shape, grid_of(model).aligner, model.name)
