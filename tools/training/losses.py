"""What the face and eye networks minimise."""

import torch
from torch import Tensor
from torch.nn import functional as F

from tools.training.crops import Crops
from tools.training.networks import LocalDetectors


def point_losses(
    found: Tensor, crops: Crops, weights: Tensor, gaps: tuple[list[int], list[int]]
) -> dict[str, Tensor]:
    """`found` is (n, p, 5). `gaps` are the upper and lower points of lids and lips."""
    points, visible, trust = map(torch.from_numpy, (crops.points, crops.visible, crops.trust))
    miss = torch.where(points.isnan(), 0, found[..., :3] - points.nan_to_num())
    distance = (miss[..., :2].square().sum(2) + 0.0025).sqrt()
    log_error = found[..., 3].clamp(-4, 5)
    entropy = F.binary_cross_entropy_with_logits(found[..., 4], visible, reduction="none")
    # A small network cannot fit everything, so what is too blurred or hidden to place counts less.
    ease = (1.5 / log_error.detach().exp().mean(1, keepdim=True)).clamp(0.5, 1.4)
    counts = ease * weights * ~points[..., 0].isnan()
    return {
        "place": (counts * distance * (0.5 + 0.5 * visible)).mean(),
        "depth": 0.2 * (counts * miss[..., 2].abs()).mean(),
        # The likelihood of an exponential distribution, whose mean is the expected error
        "error": 0.15 * (counts * (distance.detach() * (-log_error).exp() + log_error)).mean(),
        "visible": (counts * trust[:, None] * (2 - 1.3 * visible) * entropy).mean(),
        "gaps": 0.25 * (ease * (miss[:, gaps[0], 1] - miss[:, gaps[1], 1]).abs()).mean(),
    }


def peak_loss(scores: Tensor, crops: Crops, detectors: LocalDetectors) -> Tensor:
    """Keeps each point's scores peaked at it, so that they can serve as the graph's candidates."""
    points = torch.from_numpy(crops.points[..., :2, None])
    axis = detectors.cells[:, 0].unique()
    away = points.nan_to_num().clamp(axis[0], axis[-1]) - axis
    across, down = (1 - away.abs() / detectors.pitch).clamp(min=0).unbind(2)
    wanted = (down[..., None] * across[..., None, :]).flatten(2)
    return -((wanted * scores.log_softmax(2)).sum(2) * ~points[..., 0, 0].isnan()).mean()
