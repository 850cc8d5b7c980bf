"""`fit_sequence`: the paper's joint fit, from Python."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from livetrack.analysis.sequence import COMPONENTS, ITERATIONS, PHI, SMOOTHNESS, Sequence
from livetrack.analysis.subject import Subject
from livetrack.arca.solver import ArcaFit, check_settings
from livetrack.detector.model import ModelPath, load_model
from livetrack.shape.image import checked_image
from livetrack.shape.similarity import as_points

_FPS = 30  # of frames that come without their times


@dataclass(frozen=True, eq=False)
class SequenceFit(ArcaFit):
    """An `ArcaFit` of a face's aligned textures in N frames, with the alignment."""

    landmarks: np.ndarray
    """float32 (N, points, 2), in the frames' pixels."""
    costs: np.ndarray
    """Equation 8 at the start, and after each iteration."""
    mask: np.ndarray
    """A square boolean image, whose True pixels are the rows of U."""
    seen: np.ndarray
    """(N,): the frames' numbers, from 0. Without `boxes`, those that lack the face are left out."""


def fit_sequence(
    frames: Iterable[np.ndarray | tuple[np.ndarray, float]],
    boxes: ArrayLike | None = None,
    components: int = COMPONENTS,
    smoothness: float = SMOOTHNESS,
    phi: float = PHI,
    iterations: int = ITERATIONS,
    model: ModelPath | None = None,
    face: int | None = None,
    max_faces: int | None = None,
    min_face: float | None = None,
) -> SequenceFit:
    """Align a face in every frame and find its smooth components.

    Parameters
    ----------
    frames : iterable of BGR or grey uint8 arrays
        Or of (frame, t) pairs, as `livetrack.frames` yields. Without times, they are at 30 fps.
    boxes : (N, 4) array, in pixels, optional
        x0, y0, x1, y1 in each frame, from the brows to the chin. With them, no landmark detector
        runs. Without them, the fit starts from a tracker's landmarks.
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
    face : int, optional
        In place of `boxes`: the id of the person to fit.
    max_faces : int, optional
        Of the `Tracker` whose id `face` is. The default is to follow everyone.
    min_face : float, optional
        As for `Tracker`.

    Returns
    -------
    fit : SequenceFit
    """
    check_settings(components, smoothness, phi)
    if boxes is not None and (face, max_faces, min_face) != (None, None, None):
        raise ValueError("boxes say where the face is, so leave out face, max_faces and min_face")
    if face is None and max_faces is not None:
        raise ValueError("max_faces says whose ids face is among, so give face too")
    sequence = Sequence(load_model(model))
    timed = (f if isinstance(f, tuple) else (f, n / _FPS) for n, f in enumerate(frames))
    if boxes is None:
        subject = Subject(face, max_faces, min_face, "face=ID")
        _, seen, linked = sequence.add_followed(subject.follow("the clip", timed, model))
    else:
        boxes, count = np.asarray(boxes, dtype=float), 0
        for count, (frame, _) in enumerate(timed, start=1):
            if count <= len(boxes):
                sequence.add_box(checked_image(frame), boxes[count - 1])
        if count != len(boxes):
            raise ValueError(f"there are {count} frames, but {len(boxes)} boxes")
        seen, linked = np.arange(count), np.ones(max(count - 1, 0))
    arca, shapes, _, costs = sequence.fit(phi * linked, components, smoothness, phi, iterations)
    landmarks = as_points(shapes).astype("f4")
    return SequenceFit(
        **vars(arca), landmarks=landmarks, costs=costs, mask=sequence.mask, seen=seen
    )
