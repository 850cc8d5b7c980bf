import itertools

import numpy as np
import pytest

from livetrack.config import DEFAULTS
from livetrack.detector.graph import Graph
from livetrack.detector.inference import choose
from livetrack.shape.similarity import Reference, as_complex, as_points

POINTS, CANDIDATES = 6, 3


def small_graph(rng, alpha=0.5):
    factors = rng.normal(0, 0.4, (2 * POINTS, 2 * POINTS + 4))
    mean = as_complex(rng.normal(0, 10, (POINTS, 2)))
    return Graph(Reference(mean), factors @ factors.T, alpha, weight=1.0), factors @ factors.T


def energy(graph, shapes):
    deviations = as_points(shapes - graph.reference.shape)
    return graph.energy(deviations.reshape(*deviations.shape[:-2], -1))


def test_the_pairwise_energy_is_the_sum_over_pairs_of_equation_2(monkeypatch):
    monkeypatch.setattr("livetrack.detector.graph._RIDGE", 0)
    rng = np.random.default_rng(0)
    graph, covariance = small_graph(rng, alpha=0)
    pick = np.eye(2 * POINTS).reshape(POINTS, 2, -1)
    pairs = list(itertools.permutations(range(POINTS), 2))
    sigma = {(i, j): (pick[i] - pick[j]) @ covariance @ (pick[i] - pick[j]).T for i, j in pairs}
    weights = np.zeros((POINTS, POINTS))
    for pair in pairs:
        weights[pair] = 1 / np.linalg.norm(sigma[pair])
    weights /= weights.sum(axis=1, keepdims=True)
    moves = rng.normal(size=(POINTS, 2))
    total = sum(
        weights[i, j]
        / 4
        * (moves[i] - moves[j])
        @ np.linalg.solve(sigma[i, j], moves[i] - moves[j])
        for i, j in pairs
    )
    assert graph.energy(moves.ravel()) == pytest.approx(total)


def finds_the_best(seed, sweeps):
    """Whether inference finds what brute force finds, among conflicting candidates."""
    rng = np.random.default_rng(seed)
    graph, _ = small_graph(rng)
    noise = as_complex(rng.normal(0, 0.8, (POINTS, CANDIDATES, 2)))
    candidates = graph.reference.shape[:, None] + noise
    confidences = rng.dirichlet(np.full(CANDIDATES, 3), POINTS)
    every = np.array(list(itertools.product(range(CANDIDATES), repeat=POINTS)))
    points = np.arange(POINTS)
    scores = np.log(confidences[points, every]).sum(axis=1)
    scores -= energy(graph, candidates[points, every])
    shape, chosen = choose(graph, candidates, confidences, floor=0, sweeps=sweeps)
    np.testing.assert_allclose(shape, candidates[points, chosen])
    return chosen.tolist() == every[scores.argmax()].tolist()


def test_the_papers_hundred_sweeps_find_what_brute_force_finds():
    assert all(finds_the_best(seed, 100) for seed in range(25))


def test_the_products_few_sweeps_mostly_do_and_greedy_ascent_alone_does_not():
    sampled, greedy = (
        np.mean([finds_the_best(seed, sweeps) for seed in range(200)])
        for sweeps in (DEFAULTS.gibbs_sweeps, 0)
    )
    assert sampled > 0.9 > 0.85 > greedy


def test_a_landmark_with_only_false_candidates_is_placed_by_equation_6():
    graph, _ = small_graph(np.random.default_rng(0))
    truth = graph.reference.shape + (3 - 2j)
    candidates = truth[:, None] + np.array([0, 30, 30j])
    candidates[2] += 12
    confidences = np.tile([0.9, 0.05, 0.05], (POINTS, 1))
    shape, chosen = choose(
        graph, candidates, confidences, DEFAULTS.graph_floor, DEFAULTS.gibbs_sweeps
    )
    assert chosen.tolist() == [0, 0, CANDIDATES, 0, 0, 0]
    np.testing.assert_allclose(shape, truth)


def test_hidden_neighbours_take_the_places_of_least_energy():
    rng = np.random.default_rng(0)
    graph, _ = small_graph(rng)
    seen = as_complex(rng.normal(size=(POINTS, 2)))
    placed = graph.reconcile(seen, np.array([1e9, 1e9, 0, 0, 1e9, 1e9]))
    np.testing.assert_allclose(placed[[0, 1, 4, 5]], seen[[0, 1, 4, 5]], atol=1e-6)
    nudges = as_complex(rng.normal(0, 0.05, (100, POINTS, 2))) * [0, 0, 1, 1, 0, 0]
    shape = graph.reference.shape + placed
    assert (energy(graph, shape + nudges) > energy(graph, shape)).all()
