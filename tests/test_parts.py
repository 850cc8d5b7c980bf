"""Each part of the two papers is switched off, and something must get worse."""

import numpy as np
import pytest

import livetrack
from livetrack.config import DEFAULTS, TrackerConfig
from livetrack.detector.locate import Locator
from tests.support import clip, needs_data, shape_of
from tools.benchmark import ablation, paths
from tools.benchmark.steadiness import track_with


def timed(frames):
    return [(frame, number / 30) for number, frame in enumerate(frames)]


def test_the_window_is_steadier_than_the_previous_frame(portrait):
    moves = paths.motions(paths.PATHS["sway"])
    frames = timed(paths.film(portrait, shape_of(livetrack.detect(portrait)[0]), moves))
    arca, previous = (
        paths.wobble(track_with(c, frames), moves)
        for c in (DEFAULTS, TrackerConfig(template_window=0))
    )
    assert arca < 0.75 * previous


@needs_data
def test_with_u_the_networks_are_needed_less_often():
    def measured(config):
        tracker, frames = livetrack.Tracker(config=config), timed(clip("lips.mp4", 300))
        detections = [tracker.update(*f) and tracker.people[0].track.detection for f in frames]
        return len(set(map(id, detections)))

    assert measured(DEFAULTS) < 0.95 * measured(TrackerConfig(template_components=0))


def test_lambda_makes_the_template_prefer_a_slow_change_to_a_stronger_flicker(model, portrait):
    def first_component(config):
        tracker, ramp = livetrack.Tracker(config=config), np.linspace(-1, 1, 34)
        tracker.update(portrait, 0)
        template, size = tracker.people[0].track.state.template, model.texture_side**2
        slow, quick = np.eye(2, size, dtype="f4")
        for number, level in enumerate(ramp, start=1):
            template.learn(
                template.mean * 0 + level * slow + 0.5 * (-1) ** number * quick, number / 15
            )
        return abs(template.basis[0, 0])

    assert first_component(DEFAULTS) > 0.7 > 0.3 > first_component(TrackerConfig(smoothness=0))


@pytest.mark.parametrize("seed", range(3))
def test_the_graph_puts_back_landmarks_that_the_detectors_are_unsure_of(model, portrait, seed):
    truth, errors = shape_of(livetrack.detect(portrait)[0]), np.full(68, 0.6)
    lost = np.random.default_rng(seed).choice(68, 15, replace=False)
    seen, errors[lost] = truth.copy(), 6
    seen[lost] += 12 * np.exp(1j * lost)
    graph, none = (
        np.abs(Locator(model, config).reconciled(seen, errors) - truth)[lost].mean()
        for config in (DEFAULTS, ablation.GRAPHS["without the graph"])
    )
    assert graph < 0.4 * none


@needs_data
def test_the_slow_refit_explains_movement_that_the_generic_basis_does_not():
    refitted, generic = (
        ablation.unexplained(config, timed(clip("grimaces.mp4", 600)))["mouth"][0]
        for config in (DEFAULTS, TrackerConfig(slow_refit_interval=np.inf))
    )
    assert refitted < 0.75 * generic
