"""Faces in a still picture."""

import cmath
from collections.abc import Sequence

import numpy as np

from livetrack.detector.finder import Proposal
from livetrack.detector.locate import Sighting, acquire, infer, look, proposal_of
from livetrack.detector.model import Model, ModelPath, load_model
from livetrack.result import Face
from livetrack.shape import ibug
from livetrack.shape.similarity import Similarity, as_points
from livetrack.tracking.inputs import box_placement, checked_image

# Further looks, as (log zoom + i roll, shift in crop pixels, mirrored). Their errors partly cancel.
_LOOKS = ((0, 0, True), (-0.05 + 0.05j, 2 - 1j, False), (-0.05 - 0.05j, -2 + 2j, True))


def detect(
    image: np.ndarray, box: Sequence[float] | None = None, model: ModelPath | None = None
) -> list[Face]:
    """The faces in a BGR or grey uint8 picture, the largest first.

    `box`, as (x0, y0, x1, y1) round one face, skips the finder. Its face is always returned,
    with a confidence near 0 if there seems to be none.
    """
    image, loaded = checked_image(image), load_model(model)
    sightings = _found(loaded, image) if box is None else [_in_box(loaded, image, box)]
    sightings.sort(key=lambda sighting: -abs(sighting.placement.linear))
    size = (image.shape[1], image.shape[0])
    return [
        Face(
            number,
            sighting.confidence,
            as_points(_refined(loaded, image, sighting)).astype(np.float32),
            sighting.visible(size),
        )
        for number, sighting in enumerate(sightings, start=1)
    ]


def _found(model: Model, image: np.ndarray) -> list[Sighting]:
    sightings: list[Sighting] = []
    places: list[Proposal] = []
    for proposal in model.finder.scan_all(image):
        if not any(map(proposal.overlaps, places)) and (found := acquire(model, image, proposal)):
            place = proposal_of(model, model.reference.onto(found.shape))
            if not any(map(place.overlaps, places)):
                sightings.append(found)
                places.append(place)
    return sightings


def _in_box(model: Model, image: np.ndarray, box: Sequence[float]) -> Sighting:
    placement = box_placement(model, image, box)
    for _ in range(2):
        placement = model.reference.onto(infer(model, look(model, image, placement)))
    return look(model, image, placement)


def _refined(model: Model, image: np.ndarray, sighting: Sighting) -> np.ndarray:
    """The mean of several looks, with the points that they are unsure of placed by the graph."""
    pose = model.reference.onto(sighting.shape)
    shapes = [sighting.shape]
    for turn, shift, mirrored in _LOOKS:
        linear = cmath.exp(turn)
        placement = pose.after(Similarity(linear, model.crop_middle * (1 - linear) + shift))
        shapes.append(look(model, image, placement, ibug.MIRROR if mirrored else None).shape)
    deviations = pose.undo(np.mean(shapes, axis=0)) - model.reference.shape
    deviations = model.graph.reconcile(deviations, 1 / sighting.reading.errors**2)
    return pose.apply(model.reference.shape + deviations)
