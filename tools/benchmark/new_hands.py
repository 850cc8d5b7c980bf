"""A model of two people's hands, on other people's hands and on grounds that it has not seen."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
from scipy.stats import spearmanr

import livetrack
from livetrack.shape.similarity import as_complex, as_points
from tools import data
from tools.benchmark.common import Row
from tools.benchmark.objects import trained
from tools.morph import Annotated

_ASTRAY = 0.1  # of the hand's size: a fit with a point this far off has a finger in a wrong place
_BANDS = (0.55, 0.7, 0.85, 0.95, 1.0)


def on_ground(image: np.ndarray, ground: np.ndarray) -> np.ndarray:
    """The hand and its arm, cut out by their colour. Training cuts along the annotated outline."""
    redness = cv2.GaussianBlur(cv2.cvtColor(image, cv2.COLOR_BGR2Lab)[..., 1], (5, 5), 0)
    skin = cv2.threshold(redness, 0, 1, cv2.THRESH_OTSU)[1]
    rim = max(
        cv2.findContours(skin, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=cv2.contourArea
    )
    mask = cv2.drawContours(np.zeros(skin.shape, np.float32), [rim], 0, 1, -1)
    mask = cv2.GaussianBlur(mask, (5, 5), 0)
    return cv2.blendLinear(image, cv2.resize(ground, image.shape[1::-1]), mask, 1 - mask)


def _scenes(hands: list[Annotated]) -> dict[str, list[Annotated]]:
    rng, photographs = np.random.default_rng(0), data.pictures("no-faces", held_out=True)
    walls, rooms = [], []
    for image, shape in hands:
        for grey in rng.integers((10, 180), (90, 250)):
            walls.append((on_ground(image, np.full_like(image, grey)), shape))
        for number in rng.integers(len(photographs), size=4):
            rooms.append((on_ground(image, data.read(photographs[number])), shape))
    return {"their own table": hands, "plain grounds, dark and light": walls, "photographs": rooms}


def _fits(model: Path, scenes: list[Annotated]) -> Iterator[tuple[float, float, bool]]:
    """Of each hand that is found: its confidence, its error in pixels, and whether it is astray."""
    for image, truth in scenes:
        for hand in livetrack.detect(image, model=model)[:1]:
            gaps = np.abs(as_complex(hand.landmarks) - truth)
            size = np.ptp(as_points(truth), axis=0).max()
            yield hand.confidence, gaps.mean(), gaps.max() > _ASTRAY * size


def new_hands() -> Iterator[Row]:
    hands = data.annotated("hands")
    yield from _rows(trained("two-hands", hands[:20]), hands[20:])


def _rows(model: Path, hands: list[Annotated]) -> Iterator[Row]:
    fits = []
    for ground, scenes in _scenes(hands).items():
        fits += (own := list(_fits(model, scenes)))
        yield Row(f"new hands on {ground}: found, of {len(scenes)}", len(own))
        yield Row("  their median error, px", float(np.median([error for _, error, _ in own])))
        yield Row("  with a finger astray", sum(astray for *_, astray in own))
    confidences, errors, astray = np.array(fits).T
    yield Row(
        "new hands: rank correlation of confidence and error", spearmanr(confidences, errors)[0]
    )
    for low, high in pairwise(_BANDS):
        band = (low < confidences) & (confidences <= high)
        yield Row(f"new hands at a confidence of {low} to {high}", int(band.sum()))
        if band.any():
            yield Row("  their median error, px", float(np.median(errors[band])))
            yield Row("  with a finger astray", int(astray[band].sum()))
    # Real photographs of other hands, which have no points. They are turned to lie as ours do.
    palms = [data.read(path) for path in data.pictures("occluders") if path.name.startswith("5_")]
    turned = [cv2.rotate(palm, cv2.ROTATE_90_COUNTERCLOCKWISE) for palm in palms]
    empty = [data.read(path) for path in data.pictures("no-faces", held_out=True)[:100]]
    for what, images in (("open palms on a white sheet", turned), ("pictures of no hand", empty)):
        found = sum(bool(livetrack.detect(image, model=model)) for image in images)
        yield Row(f"{len(images)} {what}: those in which a hand is found", found)
