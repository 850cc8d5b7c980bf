"""Algorithm 1 of the graph paper: Gibbs sampling over the candidates, then greedy ascent."""

import numpy as np

from livetrack.detector.graph import Graph
from livetrack.shape.similarity import as_complex, as_points

_CHAINS = 24
_MAX_SAMPLED = 10  # landmarks: each draw is a Python step, and a frame must not stall
_SETTLED = 0.8  # a landmark whose detector and conditional are both this sure is not sampled


def choose(
    graph: Graph, candidates: np.ndarray, confidences: np.ndarray, floor: float, sweeps: int
) -> tuple[np.ndarray, np.ndarray]:
    """Maximise (3) over each landmark's candidates and the place that the graph expects it.

    `candidates` are (points, m) complex positions on the reference, and `confidences` their gammas.
    `floor` is the gamma of the graph's own candidate, whose index is m.
    Returns the complex shape and the index chosen for each landmark.
    """
    offsets = as_points(candidates - graph.reference.shape[:, None])
    gammas = np.column_stack([confidences, np.full(len(candidates), floor)])
    log_gammas = np.log(np.maximum(gammas, 1e-30))
    chosen = confidences.argmax(axis=1)
    state = offsets[np.arange(len(chosen)), chosen]
    if sweeps:
        state, chosen = _sample(graph, offsets, log_gammas, state, chosen, sweeps)
    _ascend(graph, offsets, log_gammas, state, chosen)
    return graph.reference.shape + as_complex(state), chosen


def _conditional(
    expected: np.ndarray, blocks: np.ndarray, offsets: np.ndarray, log_gammas: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """(5): n landmarks' options (n, m + 1, 2), and their unnormalised log probabilities."""
    options = np.empty((len(expected), log_gammas.shape[-1], 2))
    options[:, :-1], options[:, -1] = offsets, expected
    away = options - expected[:, None]
    return options, log_gammas - 0.5 * ((away @ blocks) * away).sum(axis=2)


def _sample(
    graph: Graph,
    offsets: np.ndarray,
    log_gammas: np.ndarray,
    state: np.ndarray,
    chosen: np.ndarray,
    sweeps: int,
) -> tuple[np.ndarray, np.ndarray]:
    """The most probable configuration that the chains, run side by side, pass through."""
    points = np.arange(len(state))
    odds = _conditional(graph.predictor @ state.ravel(), graph.blocks, offsets, log_gammas)[1]
    sureness = 1 / np.exp(odds - odds.max(axis=1, keepdims=True)).sum(axis=1)
    sureness = np.minimum(sureness, np.exp(log_gammas).max(axis=1))
    unsettled = np.argsort(sureness)[: min(np.count_nonzero(sureness < _SETTLED), _MAX_SAMPLED)]
    if not len(unsettled):
        return state, chosen
    rng = np.random.default_rng(0)
    # Chain 0 starts at the best candidates, and the others at random ones.
    picks = np.tile(chosen, (_CHAINS, 1))
    noise = rng.gumbel(size=(_CHAINS - 1, len(unsettled), offsets.shape[1]))
    picks[1:, unsettled] = (log_gammas[unsettled, :-1] + noise).argmax(axis=2)
    states = offsets[points, picks]
    flat, chains = states.reshape(_CHAINS, -1), np.arange(_CHAINS)
    seen = [(states.copy(), picks.copy())]
    for sweep in rng.gumbel(size=(sweeps, len(unsettled), _CHAINS, log_gammas.shape[1])):
        for k, noise in zip(unsettled, sweep, strict=True):
            expected = flat @ graph.predictor[k].T
            options, odds = _conditional(expected, graph.blocks[k], offsets[k], log_gammas[k])
            picks[:, k] = pick = (odds + noise).argmax(axis=1)  # a draw from softmax(odds)
            states[:, k] = options[chains, pick]
        seen.append((states.copy(), picks.copy()))
    states, picks = map(np.concatenate, zip(*seen, strict=True))
    # (3): P(X, texture) ~ P(X) prod_i gamma_i(x_i)
    scores = log_gammas[points, picks].sum(axis=1) - graph.energy(states.reshape(len(states), -1))
    return states[scores.argmax()], picks[scores.argmax()]


def _ascend(
    graph: Graph, offsets: np.ndarray, log_gammas: np.ndarray, state: np.ndarray, chosen: np.ndarray
) -> None:
    """Make the single change that raises (3) most, in place, until none does."""
    points = np.arange(len(state))
    for _ in range(len(state)):
        expected = graph.predictor @ state.ravel()
        options, odds = _conditional(expected, graph.blocks, offsets, log_gammas)
        away = state - expected
        now = log_gammas[points, chosen] - 0.5 * np.einsum("pi,pij,pj->p", away, graph.blocks, away)
        gains = odds - now[:, None]
        k, pick = divmod(int(gains.argmax()), gains.shape[1])
        if gains[k, pick] < 0.05:
            return
        state[k], chosen[k] = options[k, pick], pick
