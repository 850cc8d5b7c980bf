"""What the stages share: a track's lasting state, and the record of one frame."""

from dataclasses import dataclass, field
from functools import lru_cache

import cv2
import numpy as np

from livetrack.arca.alignment import Linearisation
from livetrack.arca.template import Template
from livetrack.behaviour.texture import aligner_for
from livetrack.config import TrackerConfig
from livetrack.detector.locate import Detection, Locator
from livetrack.detector.measurement import Measurement
from livetrack.detector.model import Model
from livetrack.shape.similarity import Similarity, as_points
from livetrack.tracking.motion import Motion

_NEIGHBOURHOOD = 0.036  # crop sides: the spread of the pixels that speak for a point


class Grid:
    """How a model's points relate to the pixels of its aligned texture."""

    def __init__(self, model: Model) -> None:
        self.aligner = aligner = aligner_for(model)
        distances = np.abs(aligner.warp.pixels - model.mean_points[:, None])
        near = np.exp(-0.5 * (distances / (_NEIGHBOURHOOD * model.crop_size)) ** 2) + 1e-12
        self.spread = (near / near.sum(axis=0)).astype(np.float32)
        """(points, pixels): each pixel's share of each point's value."""
        self._coarse = (aligner.warp.side // 2,) * 2
        self._pool = np.array([self._shrunk(row) for row in (near * aligner.mask).astype("f4")])
        self._pool += 1e-12
        self._pool /= self._pool.sum(axis=1, keepdims=True)
        numbers = np.arange(len(model.mean_points))
        self.is_of_an_eye = np.isin(numbers, model.eyes.points if model.eyes else [])
        """(points,): which the eye network measures."""
        rest = np.flatnonzero(np.isin(numbers, numbers[model.inner]) & ~self.is_of_an_eye)
        self.watched = np.append(rest, model.eyes.points if model.eyes else rest)
        """The points whose uncertainty calls for the face network, then those for the eyes'."""
        self.watched_from = np.array([0, len(rest)])
        self.follower_moves = None
        """(shape parameters, 2 * other points + points): their x and y, then every depth."""
        if model.followers is not None:
            moves = np.tensordot(as_points(aligner.moves), model.followers, ((1, 2), (2, 3)))
            others = moves[:, model.landmarks :, :2].reshape(len(moves), -1)
            self.follower_moves = np.hstack([others, moves[..., 2]])

    def around_points(self, pixels: np.ndarray) -> np.ndarray:
        """Each point's local mean. It is taken on a coarser grid, which fits in the cache."""
        return self._pool.dot(self._shrunk(pixels))

    def _shrunk(self, pixels: np.ndarray) -> np.ndarray:
        return cv2.resize(pixels.reshape(self.aligner.warp.side, -1), self._coarse).ravel()


grid_for = lru_cache(maxsize=4)(Grid)


@dataclass(slots=True)
class Estimate:
    """The Kalman filter's belief about where the points are."""

    points: np.ndarray  # (points,) complex
    depths: np.ndarray | None  # (points,)
    variances: np.ndarray  # (points,): P, the same for x, y and z


@dataclass(slots=True)
class Reliability:
    """How far the detectors could be trusted when they last ran."""

    confidence: float
    errors: np.ndarray  # (points,) expected
    jitter: np.ndarray  # (points,): R, the variance of a measurement from frame to frame
    visible: np.ndarray  # (points,) 0 to 1
    occlusion: np.ndarray | None  # (points,) 0 to 1, or None if every point is plainly in view
    unoccluded: np.ndarray | None  # (pixels,) 0 to 1 on the texture, likewise


@dataclass(slots=True)
class Jacobian:
    """The alignment's linearisation, which several frames share."""

    t: float
    linearisation: Linearisation
    movement_per_residual: np.ndarray  # (points,): square pixels for each unit of squared residual


@dataclass(slots=True)
class State:
    """What a track carries from one frame to the next."""

    locator: Locator
    grid: Grid
    config: TrackerConfig
    started: float
    t: float
    similarity: Similarity  # from the reference to the picture
    estimate: Estimate  # on the reference
    reliability: Reliability
    texture: np.ndarray  # (pixels,), its occluded parts as they were last seen
    template: Template
    motion: Motion
    confident_at: float  # when the detectors were last sure that the face is there
    everything_at: float  # when every point was last measured
    light: float  # the mean grey level of the last crop
    noise: float = 0.0  # the variance of a pixel of the texture; 0 until it is measured
    residual_level: float = 0.0  # that of the last frame
    jacobian: Jacobian | None = None
    changed: bool = True  # whether most of the face looked different in the last frame, as at a cut


@dataclass(slots=True)
class Frame:
    """One frame on its way through the stages. Each field names the stage that sets it."""

    t: float
    similarity: Similarity  # predict: from the crop to the picture
    crop: np.ndarray  # predict
    light: float  # predict: its mean grey level
    smoothed: np.ndarray = field(init=False)  # align: the crop at the texture's scale
    expected: np.ndarray = field(init=False)  # align: the template's texture
    residual_level: float = field(init=False)  # align: the median squared residual round the points
    jacobian: Jacobian = field(init=False)  # align
    estimate: Estimate = field(init=False)  # align gives the prior, and fuse the posterior
    needs_face: bool = False  # chosen between align and measure
    needs_eyes: bool = False
    measurement: Measurement | None = None  # measure, unless it is skipped
    jitter: np.ndarray = field(init=False)  # measure: R, which is vast for a point that was skipped
    detection: Detection | None = None  # measure, if the whole face was measured
    reliability: Reliability = field(init=False)  # measure, likewise
