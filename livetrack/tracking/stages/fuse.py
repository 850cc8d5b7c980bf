"""The frame's shape: the correction step of an adaptive Kalman filter, one for each point.

Alignment alone drifts, and the detectors alone jitter. The gain is low while a point's pixels look
as the template expects, and near 1 once they change, so nothing lags.
"""

import numpy as np

from livetrack.detector.measurement import Measurement
from livetrack.tracking.stages.records import Estimate, Frame, State


def fuse(state: State, frame: Frame, seen: Measurement) -> None:
    """Replace the frame's prior estimate with the posterior."""
    prior, jitter = frame.estimate, frame.jitter
    # v = z - x
    innovation = seen.points - prior.points
    # Covariance matching: an innovation beyond the gate shows that P was too small.
    # P <- max(P, |v|^2 - gate^2 R)
    excess = np.square(np.abs(innovation))
    excess -= state.config.innovation_gate**2 * jitter
    variances = np.maximum(prior.variances, excess)
    # K = P / (P + R);  x <- x + K v;  P <- (1 - K) P
    gain = variances / (variances + jitter)
    points = prior.points + gain * innovation
    if frame.detection and (occlusion := frame.reliability.occlusion) is not None:
        _place_occluded(state, seen, points, occlusion)
    depths = prior.depths
    if depths is not None and seen.depths is not None:
        depths = depths + gain * (seen.depths - depths)
    frame.estimate = Estimate(points, depths, gain * jitter)


def _place_occluded(
    state: State, seen: Measurement, points: np.ndarray, occlusion: np.ndarray
) -> None:
    """Under a cover, alignment sees nothing, and the detectors can only guess an average face.

    So the graph moves the occluded landmarks with the visible ones, from where they last were.
    """
    count, config = state.locator.model.landmarks, state.config
    last, hidden, errors = state.estimate.points[:count], occlusion[:count] > 0, seen.errors[:count]
    # m = argmin m' Lambda m + sum over the occluded of w |m - (z - last)|^2
    guessed = seen.points[:count] - last
    surprise = np.square(np.abs(guessed) / (config.innovation_gate * errors))
    trust = config.occluded_precision * (1 + surprise**4)
    precisions = np.where(hidden, trust / np.square(errors), np.inf)
    moves = np.where(hidden, guessed, points[:count] - last)
    placed = last + state.locator.graph.reconcile(moves, precisions)
    points[:count] += np.minimum(2 * occlusion[:count], 1) * (placed - points[:count])
