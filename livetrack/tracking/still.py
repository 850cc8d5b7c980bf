"""Faces in a still picture."""

import cmath
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from livetrack.behaviour.controls import Controls
from livetrack.behaviour.pose import Lens, check_fov
from livetrack.detector.locate import Detection, Locator
from livetrack.detector.model import Model, ModelPath, load_model
from livetrack.result import Face
from livetrack.shape.crop import cut
from livetrack.shape.image import checked_image
from livetrack.shape.similarity import Similarity, as_points
from livetrack.tracking.densify import check_dense, check_mesh, densified
from livetrack.tracking.inputs import box_similarity, smallest_side
from livetrack.tracking.threads import one_blas_thread

# Several looks, as (log zoom + i roll, shift in crop pixels, mirrored). Their errors partly cancel.
_LOOKS = (
    (0, 0, False),
    (0, 0, True),
    (-0.05 + 0.05j, 2 - 1j, False),
    (-0.05 - 0.05j, -2 + 2j, True),
)


def detect(
    image: np.ndarray,
    box: Sequence[float] | None = None,
    model: ModelPath | None = None,
    dense: bool = False,
    fov: float | None = None,
    mesh: bool = False,
    min_face: float | None = None,
) -> list[Face]:
    """Find the faces in a still picture.

    Parameters
    ----------
    image : (height, width, 3) or (height, width) uint8 array
        BGR or grey.
    box : (x0, y0, x1, y1) in pixels, optional
        Round one face. It skips the finder, and that face is always returned, with a confidence
        near 0 if there seems to be none.
    model : path, optional
        A model file. The default is the shipped face model.
    dense : bool
        Give the points of `densify` as the landmarks.
    fov : float, optional
        The camera's field of view, in degrees across the picture's longer side. Without it, the
        picture may be a crop, so angles are from the line to the camera, and not from its axis.
    mesh : bool
        Give each face its `mesh`.
    min_face : float, optional
        The smallest face to find, in pixels between its outer eye corners. As for `Tracker`.

    Returns
    -------
    faces : list of Face
        The largest first.
    """
    if fov is not None:
        check_fov(fov)
    with one_blas_thread:
        return detect_with(load_model(model), checked_image(image), box, dense, fov, mesh, min_face)


def detect_with(
    model: Model,
    image: np.ndarray,
    box: Sequence[float] | None = None,
    dense: bool = False,
    fov: float | None = None,
    mesh: bool = False,
    min_face: float | None = None,
) -> list[Face]:
    """`detect`, for a model that is loaded and a picture that is checked."""
    if dense:
        check_dense(model)
    mesh_graph = check_mesh(model) if mesh else None
    locator = Locator(model, smallest=smallest_side(model, min_face))
    if box is None:
        detections = list(
            locator.acquire_all(image, model.finder.scan_all(image, locator.smallest))
        )
    else:
        shape = locator.infer(locator.search(image, box_similarity(model, image, box)))
        detections = [locator.fit(image, locator.search(image, model.reference.onto(shape)))]
    detections.sort(key=lambda detection: -abs(detection.similarity.linear))
    faces, lens = [], Lens((image.shape[1], image.shape[0]), fov)
    for number, detection in enumerate(detections, start=1):
        points, depths = averaged(locator, image, detection)
        seen = detection.visible(image.shape)
        shape, visible = points[: model.landmarks], seen[: model.landmarks]
        similarity = model.reference.onto(shape)
        upright = (
            similarity.undo(points),
            None if depths is None else depths / abs(similarity.linear),
        )
        if dense:
            shape, visible = densified(model, shape, visible)
        face = Face(number, detection.confidence, as_points(shape).astype("f4"), visible)
        if model.head:
            controls = Controls(model, lens, locator.config)
            pose, gaze, expression, _ = controls.update(*upright, similarity, seen, 0)
            face = replace(face, pose=pose)
            if model.eyes:
                irises = as_points(points[model.eyes.irises]).astype("f4")
                face = replace(face, irises=irises, gaze=gaze, blendshapes=expression.blendshapes)
        if mesh_graph and upright[1] is not None:
            face = replace(face, mesh=mesh_graph.complete(upright[0], upright[1], similarity))
        faces.append(face)
    return faces


def averaged(
    locator: Locator, image: np.ndarray, detection: Detection
) -> tuple[np.ndarray, np.ndarray | None]:
    """Every complex point and its depth, in the picture's pixels: the mean of several looks."""
    model, shape = locator.model, detection.shape
    size, framing, mirror = model.crop_size, model.reference.onto(shape), model.mirror
    looks: list[Detection] = []
    points, depths = [], []
    for mirrored in (False, True):
        flip = mirrored and mirror is not None
        turns = [(cmath.exp(turn), shift) for turn, shift, which in _LOOKS if which == mirrored]
        frames = [framing.after(Similarity(a, model.crop_middle * (1 - a) + b)) for a, b in turns]
        crops = [cut(image, frame, size)[:, :: -1 if flip else 1].copy() for frame in frames]
        for look in locator.measure(frames, crops, [frame.undo(shape) for frame in frames]):
            seen = look.measurement
            if flip:
                seen = seen._replace(
                    points=size - 1 - seen.points[mirror].conj(),
                    errors=seen.errors[mirror],
                    depths=None if seen.depths is None else seen.depths[mirror],
                )
            looks.append(look._replace(measurement=seen))
    locator.refine_eyes(image, [(look.similarity, look.measurement) for look in looks])
    for similarity, _, seen, *_ in looks:
        points.append(similarity.apply(seen.points))
        depths += [] if seen.depths is None else [abs(similarity.linear) * seen.depths]
    mean = np.mean(points, axis=0)
    mean[: len(shape)] = locator.reconciled(mean[: len(shape)], detection.measurement.errors)
    return mean, np.mean(depths, axis=0) if depths else None
