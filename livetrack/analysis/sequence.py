"""A face's crops through a clip, and the paper's joint fit of them."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from livetrack.arca.alignment import Aligner
from livetrack.arca.joint import JointFit, fit_jointly
from livetrack.arca.solver import autoregressive_precision
from livetrack.detector.model import Model
from livetrack.errors import AnalysisError
from livetrack.result import Face
from livetrack.shape.crop import cut
from livetrack.shape.image import checked_image
from livetrack.shape.similarity import Similarity, as_complex
from livetrack.tracking.inputs import box_similarity
from livetrack.tracking.threads import one_blas_thread

# The paper's settings
COMPONENTS, SMOOTHNESS, PHI, ITERATIONS, MODES = 30, 10.0, 0.9, 5, 15
MIN_FRAMES = 10


class Sightings(NamedTuple):
    t: np.ndarray  # of every frame
    seen: np.ndarray  # the numbers of those with the face
    linked: np.ndarray  # between one of those and the next: False across a gap or to a new id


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

    def add_followed(
        self, frames: Iterable[tuple[np.ndarray, float, Face | None]], from_boxes: bool = False
    ) -> Sightings:
        times, seen, ids = [], [], []
        for number, (image, t, face) in enumerate(frames):
            times.append(t)
            if face:
                seen.append(number)
                ids.append(face.id)
                if from_boxes:
                    self.add_box(checked_image(image), face.box)
                else:
                    self.add_shape(checked_image(image), as_complex(face.landmarks))
        linked = (np.diff(seen) == 1) & (np.diff(ids) == 0)
        return Sightings(np.array(times), np.array(seen), linked)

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
