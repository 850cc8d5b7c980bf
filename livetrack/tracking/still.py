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
from livetrack.tracking.inputs import checked_image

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
        face_of(
            number,
            _refined(loaded, image, sighting),
            sighting.visible(size),
            sighting.confidence,
            {},
            {},
        )
        for number, sighting in enumerate(sightings, start=1)
    ]


def face_of(
    number: int,
    shape: np.ndarray,
    visible: np.ndarray,
    confidence: float,
    slow: dict[str, np.ndarray],
    slowness: dict[str, np.ndarray],
) -> Face:
    landmarks = as_points(shape).astype(np.float32)
    return Face(number, confidence, landmarks, visible.astype(np.float32), slow, slowness)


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
    corners = np.asarray(box, dtype=float)
    if (
        corners.shape != (4,)
        or not np.isfinite(corners).all()
        or (corners[2:] <= corners[:2]).any()
    ):
        raise ValueError(f"box must be (x0, y0, x1, y1) with x0 < x1 and y0 < y1, not {box}")
    x0, y0, x1, y1 = corners.tolist()
    if x1 < 0 or y1 < 0 or x0 >= image.shape[1] or y0 >= image.shape[0]:
        raise ValueError(
            f"the box {box} lies outside the {image.shape[1]}x{image.shape[0]} picture"
        )
    scale = (x1 - x0 + y1 - y0) / np.ptp(as_points(model.reference.shape), axis=0).sum()
    placement = Similarity(scale, complex(x0 + x1, y0 + y1) / 2 - scale * model.crop_middle)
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
