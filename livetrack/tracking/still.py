"""Faces in a still picture."""

import cmath
from collections.abc import Sequence

import numpy as np

from livetrack.behaviour.head import learned_head
from livetrack.behaviour.pose import DEFAULT_FOV, Lens, check_fov
from livetrack.detector.locate import Sighting, acquire_all, fit, infer, look, look_at
from livetrack.detector.model import Model, ModelPath, load_model
from livetrack.result import Face, Pose
from livetrack.shape import ibug
from livetrack.shape.crop import cut
from livetrack.shape.similarity import Similarity, as_points
from livetrack.tracking.densify import check_dense, densified
from livetrack.tracking.inputs import box_placement, checked_image
from livetrack.tracking.threads import one_blas_thread

# Further looks, as (log zoom + i roll, shift in crop pixels, mirrored). Their errors partly cancel.
_LOOKS = ((0, 0, True), (-0.05 + 0.05j, 2 - 1j, False), (-0.05 - 0.05j, -2 + 2j, True))


def detect(
    image: np.ndarray,
    box: Sequence[float] | None = None,
    model: ModelPath | None = None,
    dense: bool = False,
    fov: float = DEFAULT_FOV,
) -> list[Face]:
    """The faces in a BGR or grey uint8 picture, the largest first.

    `box`, as (x0, y0, x1, y1) round one face, skips the finder. Its face is always returned,
    with a confidence near 0 if there seems to be none. `dense` gives the points of `densify`.
    """
    check_fov(fov)
    with one_blas_thread:
        return detect_with(load_model(model), checked_image(image), box, dense, fov)


def detect_with(
    model: Model,
    image: np.ndarray,
    box: Sequence[float] | None = None,
    dense: bool = False,
    fov: float = DEFAULT_FOV,
) -> list[Face]:
    if dense:
        check_dense(model)
    if box is None:
        sightings = list(acquire_all(model, image, model.finder.scan_all(image)))
    else:
        sightings = [_in_box(model, image, box)]
    sightings.sort(key=lambda sighting: -abs(sighting.placement.linear))
    size = (image.shape[1], image.shape[0])
    faces = []
    for number, sighting in enumerate(sightings, start=1):
        shape, visible = _refined(model, image, sighting), sighting.visible(size)
        pose = _pose(model, shape, Lens(size, fov)) if model.is_face else None
        if dense:
            shape, visible = densified(model, shape, visible)
        faces.append(
            Face(number, sighting.confidence, as_points(shape).astype("f4"), visible, pose=pose)
        )
    return faces


def _pose(model: Model, shape: np.ndarray, lens: Lens) -> Pose:
    placement = model.reference.onto(shape)
    return lens.pose(learned_head().fit(placement.undo(shape)).moved(placement))


def _in_box(model: Model, image: np.ndarray, box: Sequence[float]) -> Sighting:
    placement = box_placement(model, image, box)
    placement = model.reference.onto(infer(model, look(model, image, placement)))
    return fit(model, image, look(model, image, placement))


def _refined(model: Model, image: np.ndarray, sighting: Sighting) -> np.ndarray:
    """The mean of several looks, with the points that they are unsure of placed by the graph."""
    shapes = [sighting.shape]
    for turn, shift, mirrored in _LOOKS:
        linear = cmath.exp(turn)
        offset = Similarity(linear, model.crop_middle * (1 - linear) + shift)
        if mirrored and not model.detectors.follows:
            placement = model.reference.onto(shapes[0]).after(offset)
            seen = model.detectors.read(cut(image, placement, model.crop_size)[:, ::-1].copy())
            shapes.append(placement.apply(model.crop_size - 1 - seen.shape[ibug.MIRROR].conj()))
        else:
            shapes.append(look_at(model, image, shapes[0], offset).shape)
    if model.detectors.follows:
        return np.mean(shapes, axis=0)
    pose = model.reference.onto(shapes[0])
    deviations = pose.undo(np.mean(shapes, axis=0)) - model.reference.shape
    deviations = model.graph.reconcile(deviations, 1 / sighting.reading.errors**2)
    return pose.apply(model.reference.shape + deviations)
