"""The texture of a face whose shape is already known, as the tracker would take it."""

from functools import lru_cache

import numpy as np

from livetrack.arca.alignment import Aligner
from livetrack.behaviour.face_regions import FaceRegions
from livetrack.behaviour.regions import Regions, one_region
from livetrack.detector.model import Model
from livetrack.shape.crop import cut

_MODES = 10  # of the shape, that alignment follows


@lru_cache(maxsize=4)
def aligner_for(model: Model) -> Aligner:
    """The one whose grid the tracker's textures lie on."""
    return Aligner(model.shape, model.texture_side, _MODES)


def texture_at(model: Model, image: np.ndarray, shape: np.ndarray) -> np.ndarray:
    """(pixels,), for complex landmarks in the picture."""
    aligner, similarity = aligner_for(model), model.reference.onto(shape)
    return aligner.texture(
        aligner.smoothed(cut(image, similarity, model.crop_size)), similarity.undo(shape)
    )


@lru_cache(maxsize=4)
def regions_for(model: Model) -> Regions:
    """The parts of the object that have slow features."""
    if model.is_face:
        return FaceRegions(model, aligner_for(model))
    return one_region(model, aligner_for(model), model.name)
