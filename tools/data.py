"""The data folder, and which of its pictures are kept out of training."""

import csv
import os
import zlib
from pathlib import Path

import cv2
import numpy as np

from livetrack.annotations.folder import read_annotations
from livetrack.shape import ibug
from livetrack.shape.similarity import as_complex, as_points

ROOT = Path(__file__).resolve().parents[1]
SHARED = Path(os.environ.get("LIVETRACK_SHARED", ROOT.parent / "shared"))
DATA = SHARED / "data"
CLIPS, HARD = DATA / "clips", DATA / "hard"
CHECKING = [
    f"{name}.mp4"
    for name in ("singing", "smirks", "desk", "talking", "hd", "phone-upright", "hand-over-face")
] + ["sign-eat.mkv"]
"""Kept for checking; the others are for tuning. TrackerConfig names the thresholds that saw all."""
BUILD = ROOT / "build"

_HELD_OUT_ONE_IN = {"300w/train": 14, "fairface": 6, "no-faces": 6}


def pictures(folder: str, held_out: bool | None = None) -> list[Path]:
    """A folder's pictures: all of them, those kept out of training, or the rest."""
    paths = sorted((DATA / folder).glob("*.jpg"))
    if held_out is None:
        return paths
    return [path for path in paths if _is_held_out(folder, path) == held_out]


def _is_held_out(folder: str, path: Path) -> bool:
    # Faces cut from one AFW or HELEN photograph share the first two parts of their names. All of
    # LFPW shares them too, and falls on the training side.
    key = "_".join(path.stem.split("_")[:2]) if folder == "300w/train" else path.stem
    return zlib.crc32(key.encode()) % _HELD_OUT_ONE_IN[folder] == 0


def labels(folder: str) -> list[dict[str, str]]:
    with (DATA / folder / "labels.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def read(path: Path, flags: int = cv2.IMREAD_COLOR) -> np.ndarray:
    image = cv2.imread(str(path), flags)
    if image is None:
        raise FileNotFoundError(path)
    return image


def annotation(picture: Path) -> np.ndarray:
    """The 68 complex points of a 300-W picture. Its .pts file counts pixels from 1."""
    return as_complex(np.loadtxt(picture.with_suffix(".pts"), skiprows=3, max_rows=68) - 1)


def eye_distance(shape: np.ndarray) -> np.ndarray:
    right, left = ibug.OUTER_EYE_CORNERS
    return np.abs(shape[..., left] - shape[..., right])


def error(found: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Mean point distance, in % of the distance between the outer eye corners."""
    return 100 * np.abs(found - truth).mean(axis=-1) / eye_distance(truth)


def annotated(folder: str) -> list[tuple[np.ndarray, np.ndarray]]:
    """The pictures of one of the IMM sets, each with its complex shape."""
    found = read_annotations(DATA / "imm" / folder)
    images = [read(each.picture) for each in found]
    return [(i, each.annotation.in_pixels(i)) for i, each in zip(images, found, strict=True)]


def write_annotated(folder: Path, pictures: list[tuple[np.ndarray, np.ndarray]]) -> Path:
    """A folder that `livetrack train` reads."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, (image, shape) in enumerate(pictures):
        cv2.imwrite(str(folder / f"{number}.png"), image)
        header = f"version: 1\nn_points: {len(shape)}\n{{"
        points = as_points(shape) + 1
        np.savetxt(folder / f"{number}.pts", points, "%.3f", header=header, footer="}", comments="")
    return folder
