"""Takes the frame's answer into the track's state: the shape, the motion, the window, U and V."""

import numpy as np

from livetrack.arca.template import Template
from livetrack.detector.locate import Detection, Locator
from livetrack.shape.similarity import Similarity
from livetrack.timing import share_of
from livetrack.tracking.motion import Motion
from livetrack.tracking.stages.measure import reliability_of
from livetrack.tracking.stages.records import Estimate, Frame, State, grid_for


def begin(locator: Locator, image: np.ndarray, detection: Detection, t: float) -> State:
    """The state of a new track. It starts from the graph's answer."""
    model, config, seen = locator.model, locator.config, detection.measurement
    grid, points = grid_for(model), seen.points.copy()
    points[: model.landmarks] = landmarks = locator.reconciled(detection.landmarks, seen.errors)
    reliability = reliability_of(locator, grid, image, detection)
    texture = grid.aligner.texture(grid.aligner.smoothed(detection.crop), landmarks)
    upright = model.reference.onto(landmarks)
    estimate = _on_reference(Estimate(points, seen.depths, np.square(seen.errors)), upright)
    similarity = detection.similarity.after(upright)
    template, motion = Template(texture, t, config), Motion(similarity, model.crop_size, t, config)
    return State(
        locator,
        grid,
        config,
        t,
        t,
        similarity,
        estimate,
        reliability,
        texture,
        template,
        motion,
        t,
        t,
        float(detection.crop.mean()),
    )


def update(state: State, frame: Frame) -> None:
    """The only stage that changes the state."""
    model, config = state.locator.model, state.config
    landmarks = frame.estimate.points[: model.landmarks]
    state.reliability = reliability = frame.reliability if frame.detection else state.reliability
    state.texture = state.grid.aligner.texture(frame.smoothed, landmarks)
    if reliability.unoccluded is not None:  # the template must not learn a cover
        state.texture = frame.expected + reliability.unoccluded * (state.texture - frame.expected)
    if reliability.confidence >= config.lost_confidence:
        state.confident_at = frame.t
    if frame.needs_face and frame.needs_eyes:
        state.everything_at = frame.t
    state.template.learn(state.texture, frame.t)

    # The noise falls at once but rises slowly, so that an expression is not mistaken for it.
    level, noise = frame.residual_level, state.noise or frame.residual_level
    rise = share_of(frame.t - state.t, config.noise_rise_time)
    state.noise = min(noise * (1 + rise), (noise + level) / 2)
    state.changed, state.residual_level = level > config.sudden_change * state.residual_level, level

    upright = model.reference.onto(landmarks)
    state.estimate = _on_reference(frame.estimate, upright)
    state.similarity = frame.similarity.after(upright)
    state.motion.observe(state.similarity, frame.t)
    state.t, state.jacobian, state.light = frame.t, frame.jacobian, frame.light


def _on_reference(estimate: Estimate, upright: Similarity) -> Estimate:
    depths = None if estimate.depths is None else estimate.depths / abs(upright.linear)
    return Estimate(upright.undo(estimate.points), depths, estimate.variances)
