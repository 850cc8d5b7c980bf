"""The labelled faces that the networks learn from, and the crop that they are seen in."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from livetrack.shape import ibug
from livetrack.shape.similarity import Reference, procrustes_mean
from tools import data

CROP = 96
FACE_SHARE = 0.76  # of the crop's width that the mean face spans

FALSE_FACES = data.BUILD / "false-faces.npy"
MARGIN = 24  # pixels kept round the crop of a false face


class Example(NamedTuple):
    image: np.ndarray
    shape: np.ndarray
    labelled: bool = True  # if not, `shape` only says roughly where the face is


def annotated(held_out: bool) -> list[Example]:
    paths = data.pictures("300w/train", held_out)
    return [Example(data.read(path), data.annotation(path)) for path in paths]


def read_labels(path: Path) -> dict[str, np.ndarray]:
    with np.load(path) as labels:
        return dict(zip(labels["names"], labels["shapes"], strict=True))


def write_labels(path: Path, labels: dict[str, np.ndarray]) -> None:
    np.savez(path, names=list(labels), shapes=list(labels.values()))


def false_faces() -> list[Example]:
    """What an earlier model took for faces, once they have been mined."""
    crops = np.load(FALSE_FACES) if FALSE_FACES.exists() else []
    shape = reference().shape + MARGIN * (1 + 1j)
    return [Example(cv2.cvtColor(crop, cv2.COLOR_GRAY2BGR), shape) for crop in crops]


def model_labelled(labels_path: Path) -> list[Example]:
    """FairFace. Its pictures are aligned, so one with no label has a face in a known place."""
    labels = read_labels(labels_path)
    paths = data.pictures("fairface", held_out=False)
    usual: np.ndarray = np.mean(
        [labels[path.name] for path in paths if path.name in labels], axis=0
    )
    return [Example(data.read(p), labels.get(p.name, usual), p.name in labels) for p in paths]


@cache
def reference() -> Reference:
    """The symmetric mean face, in pixels of the crop."""
    shapes = np.array([data.annotation(path) for path in data.pictures("300w/train", False)])
    mean = procrustes_mean(np.concatenate([shapes, data.mirrored(shapes, 1)]))
    mean *= FACE_SHARE * CROP / np.ptp(mean.real)
    middle = 1j * (mean.imag.min() + mean.imag.max()) / 2
    return Reference(mean - middle + (CROP - 1) / 2 * (1 + 1j))


def rarity_weights(examples: list[Example]) -> np.ndarray:
    """Sampling odds that favour what photographs lack: turned heads, shut eyes, open mouths."""
    shapes = np.array([reference().normalise(example.shape) for example in examples])
    lids = (shapes[:, ibug.LOWER_LIDS] - shapes[:, ibug.UPPER_LIDS]).imag.mean(axis=1)
    lips = (shapes[:, ibug.LOWER_LIP] - shapes[:, ibug.UPPER_LIP]).imag.mean(axis=1)
    oddness = np.abs(shapes - reference().shape).mean(axis=1)
    weights = (
        1.0
        + 2.0 * (lids < np.quantile(lids, 0.04))
        + 2.0 * (lips > np.quantile(lips, 0.96))
        + 1.0 * (oddness > np.quantile(oddness, 0.85))
    ) * [1.0 if example.labelled else 0.25 for example in examples]
    return weights / weights.sum()
