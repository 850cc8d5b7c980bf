"""The core's stages, each alone."""

import copy
import pickle
from itertools import pairwise

import numpy as np
import pytest

from livetrack.config import TrackerConfig
from livetrack.detector.locate import Locator
from livetrack.shape.similarity import Similarity
from livetrack.timing import is_due
from livetrack.tracking.stages.align import align
from livetrack.tracking.stages.fuse import fuse
from livetrack.tracking.stages.measure import choose_networks, measure
from livetrack.tracking.stages.predict import predict
from livetrack.tracking.track import Track, follow
from tests.support import moved


@pytest.fixture
def state(model, portrait):
    locator = Locator(model)
    found = next(locator.acquire_all(portrait, model.finder.scan_all(portrait)))
    track = Track(locator, portrait, found, 0)
    for number in range(1, 42):
        follow([track], portrait, number / 30)
    return track.state


def aligned(state, image):
    frame = predict(state, image, state.t + 1 / 30)
    align(state, frame)
    choose_networks(state, frame)
    return frame


def test_alignment_alone_follows_a_small_move_and_asks_for_no_network(state, portrait):
    state.everything_at = state.t
    state.noise, state.jacobian = 3e-4, None  # as from a real camera
    frame = aligned(state, moved(portrait, Similarity(1, 1.5 - 1j)))
    moves = frame.similarity.apply(frame.estimate.points) - state.similarity.apply(
        state.estimate.points
    )
    assert np.abs(moves - (1.5 - 1j)).mean() < 0.2
    assert not (frame.needs_face or frame.needs_eyes)


def test_a_local_change_makes_only_its_own_points_uncertain(state, portrait):
    image = portrait.copy()
    image[268:290, 295:345] = 30
    frame = aligned(state, image)
    assert frame.needs_face
    assert frame.estimate.variances[60:68].min() > 10 * np.median(frame.estimate.variances[17:28])


def test_only_update_changes_the_state(state, portrait):
    def lasting():
        return pickle.dumps(
            [getattr(state, n) for n in state.__slots__ if n not in ("locator", "grid")]
        )

    before, frame = lasting(), aligned(state, portrait)
    frame.needs_face = frame.needs_eyes = True
    measure(portrait, [(state, frame)])
    fuse(state, frame, frame.measurement)
    assert lasting() == before


def test_fusion_is_the_mean_by_precision_until_the_innovation_passes_the_gate(state, portrait):
    frame = aligned(state, portrait)
    frame.needs_face = frame.needs_eyes = True
    measure(portrait, [(state, frame)])
    prior, innovation = copy.deepcopy(frame.estimate), np.where(np.arange(108) < 50, 0.1, 8j)
    frame.jitter = np.full(108, 0.09)
    frame.estimate.variances = np.full(108, 0.01)
    fuse(state, frame, frame.measurement._replace(points=prior.points + innovation))
    gains = (frame.estimate.points - prior.points) / innovation
    np.testing.assert_allclose(gains[:50], 0.1)
    np.testing.assert_allclose(frame.estimate.variances[:50], 1 / (1 / 0.01 + 1 / 0.09))
    np.testing.assert_allclose(gains[50:], 1, atol=0.01)


@pytest.mark.parametrize("rate", [15, 24, 25, 30, 60])
def test_a_clock_ticks_as_often_at_any_frame_rate(rate):
    times = 1e5 + np.arange(10 * rate + 1) / rate
    assert sum(is_due(times[0], a, b, 1 / 15) for a, b in pairwise(times)) == 150


def test_the_config_is_frozen():
    with pytest.raises(AttributeError):
        TrackerConfig().drift = 1
