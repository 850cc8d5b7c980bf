"""What the landmark networks are trained to minimise, and how they are checked meanwhile."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from livetrack.shape import crop, ibug
from livetrack.shape.similarity import Similarity, as_complex, resampling
from tools import data
from tools.training import faces
from tools.training.networks import LandmarkNetwork

# Eyelids and inner lips move little in pixels, and carry blinks and speech.
_GAPS = (ibug.UPPER_LIDS + ibug.UPPER_LIP, ibug.LOWER_LIDS + ibug.LOWER_LIP)


def landmark_loss(network: LandmarkNetwork, batch: list[np.ndarray]) -> Tensor:
    images, points, visible, labelled, present = map(torch.from_numpy, batch)
    found, scores, presence = network(images)
    miss = found[..., :2] - points
    distance = (miss.square().sum(2) + 0.01).sqrt()
    gaps = (miss[:, _GAPS[0], 1] - miss[:, _GAPS[1], 1]).abs()
    # The likelihood of a two-dimensional Laplace law makes exp(log_error) the expected distance.
    log_error = found[..., 2]
    calibration = distance.detach() * torch.exp(-log_error) + log_error
    occlusion = F.binary_cross_entropy_with_logits(found[..., 3], visible, reduction="none")
    # Few points are hidden, and missing one costs the tracker more than a false alarm.
    occlusion = (2.0 - 1.3 * visible) * occlusion
    # Scores that peak at the landmark make the cells usable as candidates.
    axis = network.detectors.cells[: int(scores.shape[2] ** 0.5), 0]
    tent = (1 - (points[..., None] - axis).abs() / network.detectors.pitch).clamp(min=0)
    target = (tent[:, :, 1, :, None] * tent[:, :, 0, None, :]).flatten(2)
    peaks = -(target * scores.log_softmax(2)).sum(2)
    each = distance * (0.5 + 0.5 * visible) + 0.15 * calibration + occlusion + 0.1 * peaks
    # A small network cannot fit everything, so faces too blurred or hidden to place count for less.
    ease = (1.7 / log_error.detach().exp().mean(1)).clamp(0.4, 1.4)
    per_face = ease * (each.mean(1) + 0.25 * gaps.mean(1))
    return (per_face * labelled).mean() + 1.5 * F.binary_cross_entropy_with_logits(
        presence, present
    )


def cut(image: np.ndarray, frame: Similarity, size: int) -> np.ndarray:
    """The grey crop that `frame` places in `image`, at `size` pixels."""
    return crop.cut(image, frame.after(resampling(faces.CROP / size)), size)


def held_out_report(size: int) -> Callable[[nn.Module], str]:
    examples = faces.annotated(held_out=True)
    frames = [faces.reference().onto(example.shape) for example in examples]
    crops = np.array([cut(e.image, f, size) for e, f in zip(examples, frames, strict=True)], "f4")
    truth = np.array([f.undo(e.shape) for e, f in zip(examples, frames, strict=True)])

    def report(network: nn.Module) -> str:
        found = as_complex(network(torch.from_numpy(crops))[0][..., :2].numpy())
        return f"held-out error {data.error(found, truth).mean():.3f}"

    return report
