"""Where the face is: the networks' points on the frame's crop, with their errors and visibility."""

from collections.abc import Sequence

import numpy as np

from livetrack.detector.locate import Detection, Locator
from livetrack.detector.measurement import Measurement
from livetrack.timing import is_due
from livetrack.tracking.stages.records import Estimate, Frame, Grid, Reliability, State

_UNKNOWN = 1e6  # square pixels


def choose_networks(state: State, frame: Frame) -> None:
    """Say which the frame needs: they are costly, and add little while the template fits."""
    config, reliability, grid = state.config, state.reliability, state.grid
    due = frame.t - state.everything_at > config.max_unmeasured
    if due or reliability.confidence < config.clear_confidence:
        frame.needs_face = frame.needs_eyes = True
        return
    variances, side = frame.estimate.variances, len(frame.crop)
    face, eyes = np.maximum.reduceat(variances.take(grid.watched), grid.watched_from).tolist()
    frame.needs_eyes = eyes > (config.max_eye_uncertainty * side) ** 2
    frame.needs_face = face > (config.max_uncertainty * side) ** 2
    if not state.locator.can_see_eyes(frame.similarity, frame.estimate.points):
        frame.needs_face = frame.needs_eyes = frame.needs_face or frame.needs_eyes


def measure(image: np.ndarray, faces: Sequence[tuple[State, Frame]]) -> None:
    """Measure every face of one picture together, with one call of each network."""
    locator = faces[0][0].locator
    if whole := [(state, frame) for state, frame in faces if frame.needs_face]:
        detections = locator.measure(
            [frame.similarity for _, frame in whole],
            [frame.crop for _, frame in whole],
            [frame.estimate.points[: locator.model.landmarks] for _, frame in whole],
        )
        for (state, frame), detection in zip(whole, detections, strict=True):
            detection = locator.well_framed(image, _rechecked(state, frame, image, detection))
            _take(state, frame, image, detection)
    eyes = []
    for state, frame in faces:
        if not frame.needs_face:
            points, errors = frame.estimate.points.copy(), state.reliability.errors
            frame.measurement = Measurement(points, errors, state.reliability.visible, 1.0, None)
            frame.jitter = state.reliability.jitter + _UNKNOWN * ~state.grid.is_of_an_eye
        elif not frame.needs_eyes:  # the face network places them less well than they are known
            frame.jitter = frame.jitter + _UNKNOWN * state.grid.is_of_an_eye
        if frame.needs_eyes and frame.measurement:
            eyes.append((frame.similarity, frame.measurement))
    locator.refine_eyes(image, eyes)


def _take(state: State, frame: Frame, image: np.ndarray, detection: Detection) -> None:
    frame.detection, frame.measurement = detection, (seen := detection.measurement)
    frame.reliability = reliability_of(state.locator, state.grid, image, detection)
    frame.jitter = frame.reliability.jitter
    if detection.crop is not frame.crop:  # the alignment was of another crop, and says nothing
        frame.similarity, frame.crop, frame.needs_eyes = detection.similarity, detection.crop, True
        frame.smoothed = state.grid.aligner.smoothed(detection.crop)
        frame.estimate = Estimate(seen.points, seen.depths, np.full(len(seen.points), _UNKNOWN))


def reliability_of(
    locator: Locator, grid: Grid, image: np.ndarray, detection: Detection
) -> Reliability:
    """What is kept of a detection for the frames until the next."""
    config, errors = locator.config, detection.measurement.errors
    visible, occlusion, unoccluded = detection.visible(image.shape), None, None
    if visible[: locator.model.landmarks].min() < config.occluded_below:
        occlusion = np.maximum(1 - visible / config.occluded_below, 0)
        unoccluded = np.maximum(1 - 2 * occlusion.dot(grid.spread), 0) * grid.aligner.mask
    jitter = np.square(config.jitter_share * errors)
    return Reliability(detection.confidence, errors, jitter, visible, occlusion, unoccluded)


def _rechecked(state: State, frame: Frame, image: np.ndarray, detection: Detection) -> Detection:
    """Detectors that follow can stay on the wrong finger, so search again if a point is lost."""
    locator, config, visible = state.locator, state.config, detection.measurement.visible
    if not locator.model.detectors.follows or visible.min() > config.occluded_below:
        return detection
    due = is_due(state.started, state.t, frame.t, 2 * config.search_interval)
    if not due and detection.confidence > config.clear_confidence:
        return detection
    fresh = locator.look_at(image, locator.infer(locator.search(image, detection.similarity)))
    return fresh if fresh.measurement.visible.sum() > visible.sum() + 1 else detection
