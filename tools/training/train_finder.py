"""Train the finder."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from tools.training import examples, loop
from tools.training.clutter import clutter
from tools.training.networks import Finder
from tools.training.photographs import WORK, photographs
from tools.training.scenes import SceneSampler

WEIGHTS = WORK / "finder.npz"
# The network sees the logarithm of grey, which makes a face in the dark look like one in the light.
BRIGHTNESS = np.log(np.arange(256, dtype=np.float32) + 3) - 4.2


def finder_losses(network: Finder, batch: list[np.ndarray]) -> dict[str, Tensor]:
    pictures, targets, counts = map(torch.from_numpy, (BRIGHTNESS[batch[0]], *batch[1:]))
    found, is_face = network(pictures), targets[:, 0]
    entropy = F.binary_cross_entropy_with_logits(found[:, 0], is_face, reduction="none")
    focus = (found[:, 0].sigmoid() - is_face).abs()  # most cells are easy background
    misses = (found[:, 1:] - targets[:, 1:]).abs() * is_face[:, None]
    faces = is_face.sum().clamp(min=1)
    return {
        "score": 1.5 * (entropy * focus * counts).sum() / faces,
        "place": misses[:, :3].sum() / faces,
        "roll": 0.7 * misses[:, 3:].sum() / faces,
    }


def scene_sampler(seed: int) -> SceneSampler:
    faces, rng = examples.Lottery(examples.mixture(real_share=0.55)), np.random.default_rng(seed)
    animals, sprites = np.load(examples.ANIMALS), np.load(examples.SPRITES)
    return SceneSampler(faces, animals, photographs().reference, clutter(), sprites, rng)


def _prepare(seed: int) -> tuple[Finder, loop.Losses]:
    network, scenes = Finder(), scene_sampler(seed)
    return network, lambda: finder_losses(network, scenes.batch(48))


if __name__ == "__main__":
    loop.main(__doc__, WEIGHTS, _prepare)
