"""Trains the regressor that reads expressions.

Its examples are real faces at rest, as the face network sees them, plus ICT-FaceKit's blendshapes.
So it meets real shapes, real poses and the network's own errors.
"""

from collections.abc import Mapping

import numpy as np
import torch
from torch import nn

from livetrack.behaviour.regions import coordinates_of
from livetrack.detector.expression import AXES, gap_gauges, inputs_of
from livetrack.detector.locate import Locator
from livetrack.detector.model import Model
from livetrack.shape import ibug
from livetrack.shape.similarity import as_complex
from tools.training import markup
from tools.training.drawing import Rng
from tools.training.examples import Examples
from tools.training.photographs import Photographs
from tools.training.shape_models import EYE_CORNERS_APART

LEARNED = len(AXES) - len(gap_gauges())
# Each learned axis in ICT's blendshapes. Networks move points less than ICT does, so the weights
# are those at which the tuning clips' widest expressions read 1.
_RECIPES = {
    "jaw": {"jawOpen": 0.75},
    "smile_left": {"mouthSmile_L": 0.55},
    "smile_right": {"mouthSmile_R": 0.55},
    "pucker": {"mouthPucker": 0.55},
    "sideways": {"mouthLeft": 0.25, "mouthRight": -0.25},
    "brow_left": {"browInnerUp_L": 0.68, "browOuterUp_L": 0.68},
    "brow_right": {"browInnerUp_R": 0.68, "browOuterUp_R": 0.68},
    "brow_inner": {"browInnerUp_L": 1.0, "browInnerUp_R": 1.0},
}
_BROWS, _MOUTH = [*range(17, 27)], [7, 8, 9, *range(31, 36), *range(48, 68)]
_GAUGE_NOISE = (0.12, 0.5)  # cm: the finest detail that a gauge may rest on, at mouth and brows
_HIDDEN, _STEPS, _BATCH = 64, 5000, 256


def seen_faces(model: Model, photographs: Examples) -> np.ndarray:
    """(n, 69, 2): the regressor's inputs for each plainly seen photograph, then for its mirror."""
    locator, inputs = Locator(model), []
    for number in np.flatnonzero(photographs.odds).tolist():
        picture = photographs.pictures[number]
        detection = locator.look_at(picture, photographs.landmarks(number))
        locator.refine_eyes(picture, [(detection.similarity, detection.measurement)])
        seen = detection.measurement
        if model.head and detection.confidence > 0.9 and seen.visible[ibug.INNER].mean() > 0.85:
            fit = model.head.fit(seen.points, seen.depths)
            inputs.append(inputs_of(fit.front, fit.rotation).reshape(-1, 2))
    faces = np.array([face for face in inputs if abs(face[-1, 0]) < 0.75])
    return np.vstack([faces, _mirrored(faces)])


def _mirrored(faces: np.ndarray) -> np.ndarray:
    return faces[..., np.append(ibug.MIRROR, -1), :] * (-1, 1)


def blendshapes_of(people: Photographs) -> dict[str, np.ndarray]:
    """ICT's, as (69, 2) moves of the inputs, made the same on both sides."""
    weights = np.vstack([people.jaw[:, 0], markup.INNER_WEIGHTS, np.zeros(markup.VERTICES)])
    skin = EYE_CORNERS_APART * weights[:, : markup.SKIN_VERTICES]
    moves = {name: skin @ shape[:, :2] for name, shape in people.blendshapes.items()}

    def other(name: str) -> str:
        swaps = (("_L", "_R"), ("_R", "_L"), ("Left", "Right"), ("Right", "Left"))
        return next((name.replace(a, b) for a, b in swaps if name.endswith(a)), name)

    return {name: (move + _mirrored(moves[other(name)])) / 2 for name, move in moves.items()}


class Population:
    """Which faces are at rest, how they differ, and how real people smile."""

    def __init__(self, faces: np.ndarray, blendshapes: Mapping[str, np.ndarray]) -> None:
        self.blendshapes = dict(blendshapes)
        self.axes = np.array(
            [sum(w * blendshapes[name] for name, w in _RECIPES[axis].items()) for axis in _RECIPES]
        )
        x, y = faces[:, -1].T
        pose = np.column_stack([np.ones(len(x)), x, y, x * x, y * y, x * y])
        flat = faces.reshape(len(faces), -1)
        at_rest = shut = flat @ gap_gauges()[0] < 0.15
        for _ in range(3):
            unposed = flat - pose @ np.linalg.lstsq(pose[at_rest], flat[at_rest])[0]
            covariance = np.cov(unposed[at_rest].T)
            gauges = self._gauges(covariance)
            smiles = (unposed @ gauges.T)[:, 1:3].mean(axis=1)
            at_rest = shut & (smiles < np.quantile(smiles[shut], 0.7))
        self.at_rest, self.unposed, self.gauges = faces[at_rest], unposed[at_rest], gauges
        broad = unposed[smiles > np.quantile(smiles, 0.85)].mean(axis=0).reshape(-1, 2)
        left = 1 / (1 + np.exp(-1.5 * faces.mean(axis=0)[:, :1]))
        # Photographs cannot say what a smile does to the brows, apart from who smiles.
        broad[ibug.RIGHT_BROW.start : ibug.LEFT_BROW.stop] = 0
        self.real_smiles = np.array([left * broad, (1 - left) * broad]) / 0.9

    def _gauges(self, covariance: np.ndarray) -> np.ndarray:
        """For each axis, the linear measure of it that faces at rest disturb least."""

        def gauge(move: np.ndarray, points: list[int]) -> np.ndarray:
            used, weights = coordinates_of(points), np.zeros(move.size)
            noise = _GAUGE_NOISE[points is _BROWS] ** 2 * np.eye(len(used))
            weights[used] = np.linalg.solve(covariance[np.ix_(used, used)] + noise, move.flat[used])
            return weights / (weights @ move.ravel())

        parts = [_BROWS if "brow" in axis else _MOUTH for axis in _RECIPES]
        gauges = np.array(list(map(gauge, self.axes, parts)))
        # Faces are nearly symmetric, so one side's own gauge would only compare it with the other.
        for left in (AXES.index("smile_left"), AXES.index("brow_left")):
            one, other = self.axes[left : left + 2]
            together, apart = gauge(one + other, parts[left]), gauge(one - other, parts[left])
            gauges[left : left + 2] = together + apart, together - apart
        return gauges

    def examples(self, count: int, rng: Rng) -> tuple[np.ndarray, np.ndarray]:
        """Inputs, and the readings that they should give."""

        def amounts(chance: float, sides: int = 1, most: float = 1.2) -> np.ndarray:
            """Both sides mostly move together."""
            both = rng.uniform(0, most, (count, 1)) * (rng.random((count, 1)) < chance)
            lopsided = (rng.random((count, 1)) < 0.3) * (rng.random((count, sides)) < 0.5)
            return both * (1 - (sides - 1) * lopsided * rng.uniform(0.5, 1, (count, sides)))

        who, other = rng.integers(len(self.at_rest), size=(2, count))
        # Mixing in a second person makes new faces.
        change = rng.normal(0, 0.35, (count, 1)) * self.unposed[other] - 0.06 * self.unposed[who]
        readings = (self.unposed[who] + change) @ self.gauges.T
        smile, real = amounts(0.3, 2), rng.random((count, 1)) ** 0.5
        inner, raised, frown = amounts(0.08, 1, 0.8), amounts(0.3, 2), amounts(0.15, 2, 0.5)
        sideways = amounts(0.12) * rng.choice([-1, 1], (count, 1))
        pucker = amounts(0.2) * (1 - smile.max(axis=1, keepdims=True)).clip(0)
        weights = np.hstack([amounts(0.35), smile * (1 - real), pucker, sideways, raised, inner])
        moves = np.tensordot(weights, self.axes, 1) + np.tensordot(
            smile * real, self.real_smiles, 1
        )
        moves += np.tensordot(frown, [self.blendshapes[f"browDown_{side}"] for side in "LR"], 1)
        weights[:, 1:3] = smile
        readings[:, :5] += weights[:, :5]
        readings[:, 5:] += moves.reshape(count, -1) @ self.gauges[5:].T
        for name, move in self.blendshapes.items():  # whatever else a face may be doing
            if not name.startswith(_NAMED) and not name.endswith("_R"):
                pair = [move, self.blendshapes[name[:-1] + "R"]] if "_" in name else [move]
                moves += np.tensordot(amounts(0.06, len(pair), 0.6), pair, 1)
        moves[:, :-1] *= rng.normal(1, 0.15, (count, ibug.POINTS, 2))
        moves[:, :-1] += rng.normal(0, 0.04, (count, ibug.POINTS, 2))
        return (self.at_rest[who] + moves).reshape(count, -1) + change, readings


_NAMED = ("brow", "jawOpen", "mouthSmile", "mouthPucker", "mouthLeft", "mouthRight", "mouthClose")


def expression_arrays(population: Population, steps: int = _STEPS) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    inputs, readings = population.examples(40 * steps, rng)
    mean, used = inputs.mean(axis=0), np.zeros(population.axes.shape[1:], bool)
    used[[*_BROWS, *_MOUTH, 27, 28, 29, 30, 36, 39, 42, 45, -1]] = True
    scale = 3.0 * used.ravel()
    x, y = torch.tensor((inputs - mean) * scale).float(), torch.tensor(readings).float()
    first, second = nn.Linear(len(mean), _HIDDEN), nn.Linear(_HIDDEN, _HIDDEN)
    last = nn.Linear(_HIDDEN + len(mean), LEARNED)
    layers = nn.ModuleList([first, second, last])
    optimiser = torch.optim.AdamW(layers.parameters(), 4e-3, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps)
    for rows in torch.randint(len(x), (steps, _BATCH)):
        found = last(torch.hstack([second(first(x[rows]).relu()).relu(), x[rows]]))
        optimiser.zero_grad()
        nn.functional.smooth_l1_loss(found, y[rows], beta=0.1).backward()
        optimiser.step()
        schedule.step()

    weights = [layer.weight.detach().numpy().copy() for layer in (first, second, last)]
    biases = [layer.bias.detach().numpy().copy() for layer in (first, second, last)]
    for number in (0, 2):  # these take the inputs, which the tracker gives as they are
        weights[number][:, -len(mean) :] *= scale
        biases[number] -= weights[number][:, -len(mean) :] @ mean
    weights[2] = np.vstack([weights[2], np.pad(gap_gauges(), ((0, 0), (_HIDDEN, 0)))])
    biases[2] = np.append(biases[2], np.zeros(len(AXES) - LEARNED))
    gaps = population.at_rest.reshape(len(population.at_rest), -1) @ gap_gauges().T
    at_rest = np.hstack([population.unposed @ population.gauges.T, gaps])
    arrays = {f"expression_weight{n}": weight.astype("f4") for n, weight in enumerate(weights)}
    arrays |= {f"expression_bias{n}": bias.astype("f4") for n, bias in enumerate(biases)}
    return arrays | {
        "expression_rest": np.median(at_rest, axis=0),
        "expression_spread": at_rest.std(axis=0),
        "expression_moves": as_complex(_moves(population)[:, :-1]),
    }


def _moves(population: Population) -> np.ndarray:
    """Of every axis. The inner brows and the lips' gap only repeat others, and have none."""
    moves = np.zeros((len(AXES), *population.axes.shape[1:]))
    moves[: LEARNED - 1], moves[1:3] = population.axes[:-1], population.real_smiles
    for number, side in ((-2, "L"), (-1, "R")):
        blink = population.blendshapes[f"eyeBlink_{side}"]
        moves[number] = blink / (gap_gauges()[number] @ blink.ravel())
    return moves
