"""Render the drawn faces, animals and covers that the networks learn from."""

import argparse

import cv2
import numpy as np
from tqdm import tqdm

from tools.training.animals import animal
from tools.training.clutter import Clutter, clutter
from tools.training.examples import ANIMALS, DRAWN, REAL, SPRITES, Examples, load
from tools.training.photographs import SIDE, Photographs, photographs
from tools.training.relabel import TRUST
from tools.training.render import dressed, render

_DRESSED = 0.2  # the share that are photographs with something worn


def drawn_faces(people: Photographs, things: Clutter, seeds: range) -> Examples:
    renders = []
    for rng in map(np.random.default_rng, tqdm(seeds, disable=None)):
        pattern, as_photographed = things.patch(SIDE, rng), rng.random() < _DRESSED
        renders.append(
            dressed(people, pattern, rng)
            if as_photographed
            else render(people, rng.choice(people.sources), things.scene(SIDE, rng), pattern, rng)
        )
    pictures, points, visible, gaze = map(np.array, zip(*renders, strict=True))
    return Examples(pictures, points, visible, gaze, np.ones(len(seeds), "f4"), np.ones(len(seeds)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int, help="the first seed; each run adds to those before")
    parser.add_argument("count", type=int, help="how many faces")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    things, rng = clutter(), np.random.default_rng(0)
    seeds = range(options.first, options.first + options.count)
    people = photographs()
    # One who may wear sunglasses already would be labelled as if their eyes showed.
    people.sources = people.sources[load(REAL).trust[people.sources] == TRUST]
    drawn_faces(people, things, seeds).save(DRAWN / str(options.first))
    if not ANIMALS.exists():
        np.save(SPRITES, [things.sprite(rng) for _ in range(3000)])
        np.save(ANIMALS, [animal(things.scene(SIDE, rng), rng) for _ in range(4000)])


if __name__ == "__main__":
    main()
