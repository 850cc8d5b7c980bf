"""The face network, the eye network and the finder. Lengths are in the pixels of their inputs."""

from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tools.training.markup import EYE_POINTS, FACE_POINTS
from tools.training.photographs import CROP

EYE_CROP = (48, 32)  # width and height
EYE_PITCH = 0.52  # face crop pixels for each of the eye crop's
_VALUES = 5  # of a point: x, y, z, the log of its expected error, and the logit of being visible

AnyNetwork = TypeVar("AnyNetwork", bound=nn.Module)


def conv(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    padding = (kernel - stride + 1) // 2
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.body = conv(channels, channels)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.body(x)


def _doubled(x: Tensor) -> Tensor:
    return F.interpolate(x, scale_factor=2.0)


def _half_precision(network: nn.Module) -> torch.autocast:
    return torch.autocast("cpu", torch.bfloat16, enabled=network.training)


def standardised(crops: Tensor) -> Tensor:
    """(n, h, w) grey as (n, 1, h, w), scaled by its middle so that a bright window has no say."""
    y, x = int(crops.shape[1]) // 4, int(crops.shape[2]) // 4
    middle = crops[:, y:-y, x:-x]
    mean = middle.mean((1, 2), keepdim=True)
    spread = ((middle - mean).square().mean((1, 2), keepdim=True) + 4).sqrt()
    return ((crops - mean) * (1 / spread)).clamp(-6, 6)[:, None]


class LocalDetectors(nn.Module):
    """Scores every cell for every point, and reads a point off any weighting of the cells."""

    def __init__(self, channels: int, side: int, points: int) -> None:
        super().__init__()
        self.pitch = CROP / side
        axis = (torch.arange(side) + 0.5) * self.pitch - 0.5
        self.cells: Tensor
        self.register_buffer("cells", torch.cartesian_prod(axis, axis).flip(1))
        self.score = nn.Conv2d(channels, points, 1, bias=False)
        self.prior = nn.Parameter(torch.zeros(points, side * side))
        self.readout = nn.Parameter(torch.zeros(points, _VALUES, channels))
        self.bias = nn.Parameter(torch.zeros(points, _VALUES))

    def scores(self, features: Tensor) -> Tensor:
        """(n, points, cells)."""
        return self.score(features).flatten(2) + self.prior

    def read(self, features: Tensor, weights: Tensor) -> Tensor:
        """(n, points, 5), for weights that sum to 1 over the cells."""
        pooled = weights @ features.flatten(2).transpose(1, 2)
        values = torch.einsum("npc,pvc->npv", pooled, self.readout) + self.bias
        return values + weights @ F.pad(self.cells, (0, _VALUES - 2))


class Face(nn.Module):
    """An hourglass of plain convolutions: on a CPU they run nearer its peak than separable ones."""

    def __init__(self) -> None:
        super().__init__()
        self.down12 = nn.Sequential(conv(1, 32, 8, 4), conv(32, 64, stride=2), Residual(64))
        self.down6 = nn.Sequential(conv(64, 80, stride=2), Residual(80), Residual(80))
        self.down3 = nn.Sequential(conv(80, 112, stride=2), Residual(112), Residual(112))
        self.up6, self.mix6 = conv(112, 80, 1), Residual(80)
        self.up12, self.mix12 = conv(80, 64, 1), nn.Sequential(Residual(64), conv(64, 64, 1))
        self.presence = nn.Linear(112, 1)
        self.detectors = LocalDetectors(64, 12, len(FACE_POINTS))

    def describe(self, standard: Tensor) -> tuple[Tensor, Tensor]:
        """Features for each cell, and the logit that the crop holds a face."""
        with _half_precision(self):
            at12 = self.down12(standard)
            at6 = self.down6(at12)
            at3 = self.down3(at6)
            at6 = self.mix6(at6 + _doubled(self.up6(at3)))
            at12 = self.mix12(at12 + _doubled(self.up12(at6)))
        return at12.float(), self.presence(at3.float().mean((2, 3)))[:, 0]

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The points (n, 108, 5), their cells' scores, and the logit of presence."""
        features, presence = self.describe(standardised(crops))
        scores = self.detectors.scores(features)
        return self.detectors.read(features, scores.softmax(2)), scores, presence


class Eye(nn.Module):
    """Reads a right eye, or a left one in a mirror."""

    def __init__(self) -> None:
        super().__init__()
        points = EYE_POINTS.shape[1]
        self.body = nn.Sequential(
            conv(1, 16, 4, 2),
            *(conv(16, 32, stride=2), Residual(32)),
            *(conv(32, 48, stride=2), Residual(48)),
            *(conv(48, 64, stride=2), Residual(64)),
            nn.Flatten(),
        )
        self.head = nn.Sequential(
            nn.Linear(64 * 6, 160), nn.ReLU(), nn.Linear(160, _VALUES * points + 2)
        )
        self.mean: Tensor
        self.register_buffer("mean", torch.zeros(points, _VALUES))

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        """The points (n, 21, 5), and the x and y of the unit vector of gaze."""
        with _half_precision(self):
            features = self.body(standardised(crops))
        values = self.head(features.float())
        return values[:, :-2].reshape(-1, *self.mean.shape) + self.mean, values[:, -2:] / 4


class Finder(nn.Module):
    """For each 16x16 cell: a logit, the face's offset in cells, its log size, and its roll.

    The roll is a cosine and a sine, so that an upside-down face is no special case.
    """

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            conv(1, 16, 6, 4),
            *(conv(16, 32, stride=2), Residual(32)),
            *(conv(32, 64, stride=2), Residual(64), Residual(64)),
            conv(64, 96, 1),
        )
        self.head = nn.Conv2d(96, 6, 1)

    def forward(self, pictures: Tensor) -> Tensor:
        with _half_precision(self):
            features = self.body(pictures[:, None])
        return self.head(features.float())


def load_weights(network: AnyNetwork, path: Path) -> AnyNetwork:
    """Returns the network, ready for inference."""
    with np.load(path) as weights:
        network.load_state_dict(
            {name: torch.tensor(weights[name]) for name in network.state_dict()}
        )
    return network.eval()


def save_weights(network: nn.Module, path: Path) -> None:
    partial = path.with_suffix(".partial.npz")
    np.savez_compressed(partial, **{name: v.numpy() for name, v in network.state_dict().items()})
    partial.replace(path)
