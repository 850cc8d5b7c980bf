"""Train the eye network."""

import numpy as np
import torch
from torch import Tensor

from livetrack.shape.similarity import Similarity, SolidReference, as_complex
from tools.training import examples, loop
from tools.training.crops import Cropper, Crops, Subject
from tools.training.drawing import Rng
from tools.training.examples import Lottery
from tools.training.losses import point_losses
from tools.training.markup import EYE_CORNERS, EYE_IRIS, EYE_POINTS
from tools.training.networks import EYE_CROP, EYE_PITCH, Eye
from tools.training.photographs import WORK, photographs

WEIGHTS = WORK / "eye.npz"
_MISPLACING = ((0.05, 0.06, 0.025), (0.1, 0.15, 0.05))
_GAPS = ([3, 4, 5], [11, 12, 13])
_NARROWEST, _MOST_TURNED = 7, 11  # face crop pixels between the corners: across, and in depth
_WEIGHTS = torch.full((EYE_POINTS.shape[1],), 0.8)
_WEIGHTS[EYE_IRIS] = 4.8


class EyeSampler:
    def __init__(
        self, reference: SolidReference, faces: Lottery, sprites: np.ndarray, rng: Rng
    ) -> None:
        self._reference, self._faces, self._rng = reference, faces, rng
        self._cropper = Cropper(EYE_CROP, _MISPLACING, sprites, 0.06, rng)

    def batch(self, count: int) -> Crops:
        return self._cropper.batch([self._eye() for _ in range(count)])

    def _eye(self) -> Subject:
        """One that is labelled, and not turned away."""
        while True:
            (each, number), side = self._faces.draw(self._rng), int(self._rng.integers(2))
            points = each.points[number, EYE_POINTS[side]]
            linear = self._reference.onto(each.landmarks(number)).linear
            outer, inner = points[EYE_CORNERS] / abs(linear)
            if np.hypot(*(outer - inner)[:2]) > _NARROWEST and outer[2] - inner[2] < _MOST_TURNED:
                break
        points[:, 2] -= points[:EYE_IRIS, 2].mean()
        frame = Similarity(EYE_PITCH * linear, as_complex(points[EYE_CORNERS, :2]).mean())
        visible, gaze = each.visible[number, EYE_POINTS[side]], complex(*each.gaze[number, :2])
        picture, trust = each.pictures[number], each.trust[number]
        return Subject(picture, frame, side == 1, points, visible, trust, gaze)


def eye_losses(network: Eye, crops: Crops) -> dict[str, Tensor]:
    found, gaze = network(torch.from_numpy(crops.pictures))
    truth, seen = torch.from_numpy(crops.gaze), torch.from_numpy(crops.visible[:, EYE_IRIS])
    miss = torch.where(truth.isnan(), 0, gaze - truth.nan_to_num()).abs().sum(1)
    return point_losses(found, crops, _WEIGHTS, _GAPS) | {"gaze": 3 * (miss * seen).mean()}


def eye_sampler(seed: int) -> EyeSampler:
    faces, sprites = Lottery(examples.mixture(real_share=0.45)), np.load(examples.SPRITES)
    return EyeSampler(photographs().reference, faces, sprites, np.random.default_rng(seed))


def _prepare(seed: int) -> tuple[Eye, loop.Losses]:
    network, sampler = Eye(), eye_sampler(seed)
    network.mean[:, :3] = torch.from_numpy(sampler.batch(2000).points.mean(axis=0))
    return network, lambda: eye_losses(network, sampler.batch(160))


if __name__ == "__main__":
    loop.main(__doc__, WEIGHTS, _prepare)
