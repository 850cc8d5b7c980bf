"""How the face moved: inverse-compositional alignment to the ARCA template.

This is the Kalman filter's prediction. The step is its control input, and the movement that the
step leaves unexplained round each point is its process noise.
"""

import math

import numpy as np

from livetrack.tracking.stages.records import Estimate, Frame, Jacobian, State

_PIXELS_PER_SAMPLE = 36.0  # neighbouring pixels share their noise, and the template's errors
_LEAST_NOISE = 5e-6  # what rounding to grey levels leaves in a frozen picture
_SHARED_FOR = 3.99  # sample intervals that one Jacobian serves
_SHARPER = 1.15  # central differences miss the finest detail, so a step would overshoot
_MAX_STEPS = 2  # the second only after a poor prediction
_FRAME_TIME = 1 / 30  # seconds over which the priors on a step are stated


def align(state: State, frame: Frame) -> None:
    """Set the frame's prior estimate, starting from the last shape in the middle of the crop."""
    grid, config, last = state.grid, state.config, state.estimate
    aligner, count = grid.aligner, state.locator.model.landmarks
    frame.smoothed, frame.expected = aligner.smoothed(frame.crop), state.template.predict(frame.t)
    weights = aligner.mask if state.reliability.unoccluded is None else state.reliability.unoccluded
    frame.jacobian = jacobian = _jacobian(state, frame, weights)

    limit = config.huber_limit * math.sqrt(state.noise) or math.inf
    points, total = last.points[:count], np.zeros(len(aligner.moves))
    for _ in range(_MAX_STEPS):
        residual = aligner.texture(frame.smoothed, points)
        residual -= frame.expected
        residual *= weights
        # Huber weights: an outlier pulls no harder than a residual at the limit.
        step = aligner.solve(
            np.minimum(np.maximum(residual, -limit), limit), jacobian.linearisation
        )
        points = aligner.moved(points, step)
        total += step
        unsettled = math.hypot(*step[:4].tolist()) / count**0.5  # pixels, for each point
        if unsettled < config.converged_step * len(frame.crop):
            unsettled = 0
            break
    residual = aligner.left_by(step, residual, jacobian.linearisation)

    change = grid.around_points(residual * residual)
    frame.residual_level = np.sort(change[:count]).item(count // 2) + _LEAST_NOISE
    # Q = (residual beyond the noise)^2 / (texture gradient)^2 + drift^2 dt + (unconverged step)^2
    change -= 2 * (state.noise or frame.residual_level)
    process_noise = np.maximum(change, 0, out=change) * jacobian.movement_per_residual
    process_noise += (config.drift * len(frame.crop)) ** 2 * (frame.t - state.t) + unsettled**2

    # x <- x + u;  P <- P + Q
    depths = last.depths
    if grid.follower_moves is not None and depths is not None:
        moves, others = total.dot(grid.follower_moves), 2 * (len(depths) - count)
        points = np.concatenate([points, last.points[count:] - moves[:others].view(complex)])
        depths = depths - moves[others:]
        process_noise += np.square(config.depth_drift * moves[others:])
    frame.estimate = Estimate(points, depths, last.variances + process_noise)


def _jacobian(state: State, frame: Frame, weights: np.ndarray) -> Jacobian:
    """The last one, unless the template or the occlusion has had time to change."""
    grid, config, old = state.grid, state.config, state.jacobian
    if (
        old
        and frame.t - old.t < _SHARED_FOR * config.sample_interval
        and old.t > state.template.refitted_at
    ):
        return old
    aligner, template = grid.aligner, state.template
    across, down = aligner.gradients(frame.expected)
    rigid = (
        state.locator.model.landmarks * (config.rigid_speed * len(frame.crop) * _FRAME_TIME) ** 2
    )
    modes = (config.mode_speed * _FRAME_TIME) ** 2 * aligner.mode_variances
    variances = np.concatenate([[rigid] * 4, modes, template.step_variance])
    precision = _PIXELS_PER_SAMPLE * (state.noise or 1e-3) / variances
    gradients = (_SHARPER * across, _SHARPER * down)
    linearisation = aligner.linearise(gradients, template.basis, weights, precision)
    # The gradients are central differences, over two of the grid's pixels.
    slope = grid.around_points((across * across + down * down) * aligner.mask)
    return Jacobian(frame.t, linearisation, (2 * aligner.warp.pitch) ** 2 / (slope + 1e-6))
