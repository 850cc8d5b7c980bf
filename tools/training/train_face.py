"""Train the face network: its points, their errors and visibility, and whether a face is there."""

import cmath

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from livetrack.shape import ibug
from livetrack.shape.similarity import Similarity
from tools.training import examples, loop
from tools.training.clutter import Clutter, clutter
from tools.training.crops import Cropper, Crops, Subject
from tools.training.drawing import Rng
from tools.training.examples import Lottery
from tools.training.losses import peak_loss, point_losses
from tools.training.markup import FACE_POINTS, MESH
from tools.training.networks import Face
from tools.training.photographs import CROP, SIDE, WORK, Photographs, photographs

WEIGHTS = WORK / "face.npz"
FALSE_FACES = WORK / "false-faces"
MARGIN = 16  # pixels round the crop of a mined false face

_NEGATIVES, _PULLED = 0.16, 0.4  # shares of the crops
_MISPLACING = ((0.05, 0.08, 0.025), (0.15, 0.35, 0.08))
_GAPS = (ibug.UPPER_LIDS + ibug.UPPER_LIP, ibug.LOWER_LIDS + ibug.LOWER_LIP)
_FROM_MIDDLE = Similarity(1, (CROP - 1) / 2 * (1 + 1j))
_WEIGHTS = torch.ones(len(FACE_POINTS))
_WEIGHTS[ibug.RIGHT_BROW.start : ibug.LEFT_BROW.stop] = 1.6
_WEIGHTS[MESH:], _WEIGHTS[ibug.EYES], _WEIGHTS[MESH : MESH + 2] = 0.6, 1.5, 2.0


class FaceSampler:
    """`false_faces` are crops with a margin, which an earlier model took for faces."""

    def __init__(
        self,
        people: Photographs,
        faces: Lottery,
        things: Clutter,
        sprites: np.ndarray,
        animals: np.ndarray,
        false_faces: list[np.ndarray],
        rng: Rng,
    ) -> None:
        self._reference, self._faces, self._things, self._rng = people.reference, faces, things, rng
        self._animals, self._false_faces = animals, false_faces
        self._orders = FACE_POINTS, people.mirror[FACE_POINTS]
        self._cropper = Cropper((CROP, CROP), _MISPLACING, sprites, 0.2, rng)

    def batch(self, count: int, negatives: float = _NEGATIVES) -> Crops:
        kinds = self._rng.random(count) < negatives
        return self._cropper.batch([self._negative() if kind else self._face() for kind in kinds])

    def _face(self) -> Subject:
        (each, number), mirrored = self._faces.draw(self._rng), self._rng.random() < 0.5
        points = each.points[number, self._orders[mirrored]]
        points[:, 2] -= points[ibug.EYES, 2].mean()
        frame = self._reference.onto(each.landmarks(number)).after(_FROM_MIDDLE)
        visible = each.visible[number, self._orders[mirrored]]
        subject = Subject(
            each.pictures[number], frame, mirrored, points, visible, each.trust[number]
        )
        return subject._replace(pulls=self._brow_pulls(each.landmarks(number)))

    def _brow_pulls(self, landmarks: np.ndarray) -> tuple[tuple[complex, float], ...]:
        """The mesh's brows keep too near the average. Pulls teach the network to follow."""
        rng = self._rng
        if rng.random() > _PULLED:
            return ()
        lifts = np.clip(rng.normal(1.3, 2.2) + rng.normal(0, 0.8, 2), -2.5, 5.5)
        along = int(rng.integers(1, 5))  # from the outer end
        return tuple(zip(landmarks[[17 + along, 26 - along]].tolist(), lifts.tolist(), strict=True))

    def _negative(self) -> Subject:
        rng, kind, face = self._rng, self._rng.random(), self._face()
        picture, way = face.picture, cmath.rect(1, rng.uniform(0, 2 * np.pi))
        if kind < 0.06:  # beside a face
            frame = face.frame.after(Similarity(rng.uniform(0.5, 0.9), way * rng.uniform(60, 90)))
        elif kind < 0.17:  # a part of one
            frame = face.frame.after(
                Similarity(way * rng.uniform(0.14, 0.37), way * 30 * rng.random())
            )
        elif kind < 0.27:  # so that a wrong roll from the finder is noticed
            frame = face.frame.after(Similarity(cmath.rect(1, np.pi + rng.uniform(-1.2, 1.2)), 0))
        else:
            if kind < 0.42:
                picture, step = (
                    self._animals[rng.integers(len(self._animals))],
                    rng.uniform(1.3, 2.4),
                )
            elif kind < 0.85 and self._false_faces:
                picture, step = self._false_faces[rng.integers(len(self._false_faces))], 1
            else:
                picture, step = self._things.scene(SIDE // 2, rng), 1
            frame = Similarity(step, (len(picture) - 1) / 2 * (1 + 1j))
        return Subject(picture, frame, face.mirrored, face.points * np.nan, 0 * face.visible, 0)


def face_losses(network: Face, crops: Crops) -> dict[str, Tensor]:
    found, scores, presence = network(torch.from_numpy(crops.pictures))
    present = torch.from_numpy(crops.visible[:, ibug.INNER].mean(axis=1) > 0.15).float()
    return point_losses(found, crops, _WEIGHTS, _GAPS) | {
        "peaks": 0.05 * peak_loss(scores, crops, network.detectors),
        "presence": 1.5 * F.binary_cross_entropy_with_logits(presence, present),
    }


def face_sampler(seed: int) -> FaceSampler:
    return FaceSampler(
        photographs(),
        Lottery(examples.mixture(real_share=0.42)),
        clutter(),
        np.load(examples.SPRITES),
        np.load(examples.ANIMALS),
        [crop for path in sorted(FALSE_FACES.glob("*.npy"))[-2:] for crop in np.load(path)],
        np.random.default_rng(seed),
    )


def _prepare(seed: int) -> tuple[Face, loop.Losses]:
    network, sampler = Face(), face_sampler(seed)
    return network, lambda: face_losses(network, sampler.batch(96))


if __name__ == "__main__":
    loop.main(__doc__, WEIGHTS, _prepare)
