"""The paper's joint fit, for frames and boxes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from livetrack.arca.alignment import Aligner
from livetrack.arca.joint import JointFit, fit_jointly
from livetrack.arca.solver import ArcaFit, autoregressive_precision, check_settings
from livetrack.detector.model import Model, ModelPath, load_model
from livetrack.errors import AnalysisError
from livetrack.shape.crop import cut
from livetrack.shape.image import checked_image
from livetrack.shape.similarity import Similarity, as_points
from livetrack.tracking.inputs import box_similarity
from livetrack.tracking.threads import one_blas_thread

# The paper's settings
COMPONENTS, SMOOTHNESS, PHI, ITERATIONS, MODES = 30, 10.0, 0.9, 5, 15
MIN_FRAMES = 10


@dataclass(frozen=True, eq=False)
class SequenceFit(ArcaFit):
    """An `ArcaFit` of a face's aligned textures in N frames, with the alignment."""

    landmarks: np.ndarray
    """float32 (N, points, 2), in the frames' pixels."""
    costs: np.ndarray
    """Equation 8 at the start, and after each iteration."""
    mask: np.ndarray
    """A square boolean image, whose True pixels are the rows of U."""


class Sequence:
    """Collects a face's crops, which are all of a clip that the fit needs in memory."""

    def __init__(self, model: Model) -> None:
        self.model, self.aligner = model, Aligner(model.shape, model.texture_side, MODES)
        self.mask = self.aligner.mask.reshape(model.texture_side, -1) > 0
        if not self.mask.any():
            raise AnalysisError(f"the shape of '{model.name}' is too thin to have a texture")
        self.crops: list[np.ndarray] = []
        self._similarities: list[Similarity] = []
        self._shapes: list[np.ndarray] = []

    def add_shape(self, image: np.ndarray, shape: np.ndarray) -> None:
        similarity = self.model.reference.onto(shape)
        self.crops.append(cut(image, similarity, self.model.crop_size))
        self._similarities.append(similarity)
        self._shapes.append(similarity.undo(shape))

    def add_box(self, image: np.ndarray, box: ArrayLike) -> None:
        self.add_shape(
            image, box_similarity(self.model, image, box).apply(self.model.reference.shape)
        )

    def fit(
        self,
        links: np.ndarray,
        components: int = COMPONENTS,
        smoothness: float = SMOOTHNESS,
        phi: float = PHI,
        iterations: int = ITERATIONS,
        advance: Callable[[], object] = lambda: None,
    ) -> JointFit:
        """The fit, with its shapes in the frames' pixels."""
        if len(self.crops) < MIN_FRAMES:
            raise AnalysisError(
                f"the fit needs a face in {MIN_FRAMES} frames, and has {len(self.crops)}"
            )
        precision, shapes = autoregressive_precision(links, phi), np.array(self._shapes)
        with one_blas_thread:
            fit = fit_jointly(
                self.aligner,
                self.crops,
                shapes,
                precision,
                smoothness,
                components,
                iterations,
                advance,
            )
        linear, shift = np.array(self._similarities).T
        return fit._replace(shapes=fit.shapes * linear[:, None] + shift[:, None])


def fit_sequence(
    frames: Iterable[np.ndarray],
    boxes: ArrayLike,
    components: int = COMPONENTS,
    smoothness: float = SMOOTHNESS,
    phi: float = PHI,
    iterations: int = ITERATIONS,
    model: ModelPath | None = None,
) -> SequenceFit:
    """Align a face in every frame and find its smooth components, with no landmark detector.

    Parameters
    ----------
    frames : iterable of N BGR or grey uint8 arrays
    boxes : (N, 4) array, in pixels
        x0, y0, x1, y1 in each frame, from the brows to the chin.
    components : int
        K at most. There are fewer if the rank is lower.
    smoothness : float
        Lambda, the weight of slowness.
    phi : float
        The prior's correlation between one frame and the next.
    iterations : int
        Rounds of alignment and refitting.
    model : path, optional
        A model file. The default is the shipped face model.

    Returns
    -------
    fit : SequenceFit
    """
    check_settings(components, smoothness, phi)
    sequence, boxes, count = Sequence(load_model(model)), np.asarray(boxes, dtype=float), 0
    for count, frame in enumerate(frames, start=1):
        if count <= len(boxes):
            sequence.add_box(checked_image(frame), boxes[count - 1])
    if count != len(boxes):
        raise ValueError(f"there are {count} frames, but {len(boxes)} boxes")
    links = np.full(max(count - 1, 0), phi)
    arca, shapes, _, costs = sequence.fit(links, components, smoothness, phi, iterations)
    return SequenceFit(
        **vars(arca), landmarks=as_points(shapes).astype("f4"), costs=costs, mask=sequence.mask
    )
