"""The landmark network, its larger teacher, and the finder."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from livetrack.shape import ibug
from tools.training.faces import CROP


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


def doubled(x: Tensor) -> Tensor:
    return F.interpolate(x, scale_factor=2.0)


def standardised(crops: Tensor) -> Tensor:
    """(n, size, size) as (n, 1, size, size), scaled by its middle so a bright window has no say."""
    margin = crops.shape[-1] // 4
    middle = crops[:, margin:-margin, margin:-margin]
    mean = middle.mean((1, 2), keepdim=True)
    spread = ((middle - mean).square().mean((1, 2), keepdim=True) + 4).sqrt()
    return ((crops - mean) * (1 / spread)).clamp(-6, 6)[:, None]


class LocalDetectors(nn.Module):
    """Scores every cell for every landmark, and reads a landmark off any weighting of the cells."""

    def __init__(self, channels: int, side: int) -> None:
        super().__init__()
        self.pitch = CROP / side
        axis = (torch.arange(side) + 0.5) * self.pitch - 0.5
        self.cells: Tensor
        self.register_buffer("cells", torch.cartesian_prod(axis, axis).flip(1))
        self.score = nn.Conv2d(channels, ibug.POINTS, 1, bias=False)
        self.prior = nn.Parameter(torch.zeros(ibug.POINTS, side * side))
        self.readout = nn.Parameter(torch.zeros(ibug.POINTS, 4, channels))
        self.bias = nn.Parameter(torch.zeros(ibug.POINTS, 4))

    def scores(self, features: Tensor) -> Tensor:
        return self.score(features).flatten(2) + self.prior

    def read(self, features: Tensor, weights: Tensor) -> Tensor:
        """(n, 68, 4): x, y, the log of the expected error, and the logit of being visible."""
        pooled = weights @ features.flatten(2).transpose(1, 2)
        values = (pooled[:, :, None] * self.readout).sum(3) + self.bias
        return values + weights @ F.pad(self.cells, (0, 2))


class LandmarkNetwork(nn.Module):
    size: int
    detectors: LocalDetectors

    def describe(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        """Features for each cell, and the logit that the crop holds a face."""
        raise NotImplementedError

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        features, presence = self.describe(crops)
        scores = self.detectors.scores(features)
        return self.detectors.read(features, scores.softmax(2)), scores, presence


class Student(LandmarkNetwork):
    """An hourglass of plain convolutions: on a CPU they run nearer its peak than separable ones."""

    size = CROP

    def __init__(self) -> None:
        super().__init__()
        self.down12 = nn.Sequential(conv(1, 32, 8, 4), conv(32, 48, stride=2), Residual(48))
        self.down6 = nn.Sequential(conv(48, 64, stride=2), Residual(64), Residual(64))
        self.down3 = nn.Sequential(conv(64, 96, stride=2), Residual(96), Residual(96))
        self.up6, self.mix6 = conv(96, 64, 1), Residual(64)
        self.up12, self.mix12 = conv(64, 48, 1), nn.Sequential(Residual(48), conv(48, 64, 1))
        self.presence = nn.Linear(96, 1)
        self.detectors = LocalDetectors(64, 12)

    def describe(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        at12 = self.down12(standardised(crops))
        at6 = self.down6(at12)
        at3 = self.down3(at6)
        at6 = self.mix6(at6 + doubled(self.up6(at3)))
        return self.mix12(at12 + doubled(self.up12(at6))), self.presence(at3.mean((2, 3)))[:, 0]


class Finder(nn.Module):
    """For each 16x16 cell: a logit, the face's offset in cells, its log size and its roll."""

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            conv(1, 16, 6, 4),
            conv(16, 24, stride=2),
            conv(24, 48, stride=2),
            Residual(48),
            conv(48, 32),
            conv(32, 48, 1),
            nn.Conv2d(48, 5, 1),
        )

    def forward(self, pictures: Tensor) -> Tensor:
        return self.body(pictures[:, None])
