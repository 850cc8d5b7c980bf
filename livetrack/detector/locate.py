"""From a rough place in a picture to landmarks: the local detectors, then the graph."""

import cmath
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from livetrack.config import DEFAULTS, TrackerConfig
from livetrack.detector.finder import Proposal
from livetrack.detector.inference import choose
from livetrack.detector.measurement import Measurement
from livetrack.detector.model import Model
from livetrack.shape.crop import cut
from livetrack.shape.similarity import Similarity

_MAX_REFRAMINGS = 2
_PROFILE_SHIFT = 0.3  # of the crop's side
_SMALLEST = 20  # pixels across a face's crop


class Detection(NamedTuple):
    """The local detectors' measurement of one crop, and where that crop lies."""

    similarity: Similarity  # from the crop to the picture
    crop: np.ndarray
    measurement: Measurement
    landmarks: np.ndarray  # (landmarks,) complex, in the crop: the first of the measured points
    confidence: float  # 0 to 1

    @property
    def shape(self) -> np.ndarray:
        """The complex landmarks in the picture."""
        return self.similarity.apply(self.landmarks)

    @property
    def _centre(self) -> complex:
        """Of the crop, in the picture."""
        return self.similarity.shift + self.similarity.linear * len(self.crop) / 2 * (1 + 1j)

    def visible(self, size: tuple[int, ...]) -> np.ndarray:
        """The detectors' judgement of each point, and 0 outside a picture of shape `size`."""
        middle, (linear, shift) = complex(size[1] - 1, size[0] - 1) / 2, self.similarity
        away = self._centre - middle
        reach = 0.75 * abs(linear) * len(self.crop)
        if abs(away.real) + reach < middle.real and abs(away.imag) + reach < middle.imag:
            return self.measurement.visible
        points = self.measurement.points * linear + (shift - middle)
        inside = (np.abs(points.real) <= size[1] / 2) & (np.abs(points.imag) <= size[0] / 2)
        return self.measurement.visible * inside

    def is_plausible(self, size: tuple[int, ...]) -> bool:
        """Whether a face this large, in this place, could be seen in a picture of shape `size`."""
        side = abs(self.similarity.linear) * len(self.crop)
        middle = self._centre
        beyond = max(-middle.real, -middle.imag, middle.real - size[1], middle.imag - size[0])
        return _SMALLEST <= side <= 4 * min(size[:2]) and beyond < 0.2 * side


class Locator:
    """Runs a model's detectors and graph on pictures.

    `smallest` is the side of the smallest crop that is wanted, in pixels, if the user has said.
    """

    def __init__(
        self, model: Model, config: TrackerConfig = DEFAULTS, smallest: float | None = None
    ) -> None:
        self.model, self.config, self.smallest = model, config, smallest
        self.graph = model.graph.weighted(config.graph_weight)

    def measure(
        self,
        similarities: Sequence[Similarity],
        crops: Sequence[np.ndarray],
        guesses: Sequence[np.ndarray] | None = None,
    ) -> list[Detection]:
        """Measure crops in one batch. `guesses` are roughly where their landmarks are."""
        model, detections = self.model, []
        half = self.config.half_confidence_error * model.crop_size * model.landmarks
        measurements = model.detectors.measure(crops, guesses)
        for similarity, crop, seen in zip(similarities, crops, measurements, strict=True):
            error = sum(seen.errors[: model.landmarks].tolist())
            confidence = seen.presence / (1 + (error / half) ** 4)
            landmarks = seen.points[: model.landmarks]
            detections.append(Detection(similarity, crop, seen, landmarks, confidence))
        return detections

    def can_see_eyes(self, similarity: Similarity, points: np.ndarray) -> bool:
        """Whether the eye network gains on the face network, for these points of a crop."""
        eyes, side = self.model.eyes, abs(similarity.linear) * self.model.crop_size
        return eyes is not None and side >= self.config.eye_network_size and eyes.are_apart(points)

    def refine_eyes(
        self, image: np.ndarray, faces: Iterable[tuple[Similarity, Measurement]]
    ) -> None:
        """Improve each measurement's lids and irises in place. The similarities place the crops."""
        seen = [face for face in faces if self.can_see_eyes(face[0], face[1].points)]
        if seen and self.model.eyes:
            self.model.eyes.refine(image, seen)

    def search(self, image: np.ndarray, similarity: Similarity) -> Detection:
        """Measure one crop, knowing no more than that the object is about there."""
        return self.measure([similarity], [cut(image, similarity, self.model.crop_size)])[0]

    def look_at(self, image: np.ndarray, shape: np.ndarray) -> Detection:
        """Measure the crop that frames the complex landmarks `shape`."""
        similarity = self.model.reference.onto(shape)
        crop = cut(image, similarity, self.model.crop_size)
        return self.measure([similarity], [crop], [similarity.undo(shape)])[0]

    def infer(self, searched: Detection) -> np.ndarray:
        """The landmarks that the graph chooses among a search's candidates, in the picture."""
        model, config = self.model, self.config
        candidates, confidences = model.detectors.candidates(searched.measurement)
        upright = model.reference.onto(searched.landmarks)
        candidates, confidences = candidates[: model.landmarks], confidences[: model.landmarks]
        settings = config.graph_floor, config.gibbs_sweeps
        shape = choose(self.graph, upright.undo(candidates), confidences, *settings)[0]
        return searched.similarity.after(upright).apply(shape)

    def reconciled(self, landmarks: np.ndarray, errors: np.ndarray) -> np.ndarray:
        """The most likely landmarks under the graph, given ones with those expected errors."""
        if self.model.detectors.follows:  # they work under the graph already
            return landmarks
        reference = self.model.reference
        upright = reference.onto(landmarks)
        deviations = upright.undo(landmarks) - reference.shape
        deviations = self.graph.reconcile(deviations, errors[: len(landmarks)] ** -2)
        return upright.apply(reference.shape + deviations)

    def fit(self, image: np.ndarray, searched: Detection) -> Detection:
        """From a roughly placed crop to a well-framed one."""
        # The graph allows for neither roll nor scale, so the second crop takes them out.
        shape = self.infer(searched)
        if self.model.detectors.follows:
            shape = self.infer(self.search(image, self.model.reference.onto(shape)))
            return self.look_at(image, shape)
        found = self.look_at(image, shape)
        for _ in range(_MAX_REFRAMINGS):
            found = self.well_framed(image, found, strictness=2)
        return found

    def well_framed(
        self, image: np.ndarray, detection: Detection, strictness: float = 1
    ) -> Detection:
        """The detection, or another if the face was far from the middle of its crop."""
        reference, config = self.model.reference, self.config
        linear, shift = reference.onto(detection.landmarks)
        away = abs((linear - 1) * reference.centre + shift) + reference.radius * abs(
            cmath.log(linear)
        )
        is_there = detection.measurement.presence > config.glimpse_presence
        if is_there and strictness * away > config.misframing * len(detection.crop):
            return self.look_at(image, detection.shape)
        return detection

    def acquire(self, image: np.ndarray, proposal: Proposal) -> Detection | None:
        """A well-framed detection of the face that the finder proposes, if there really is one."""
        config, framings = self.config, [proposal, *proposal.rivals]
        is_likely = proposal.score > config.likely_score and not self.model.detectors.follows
        if is_likely:
            framings.append(proposal._replace(extent=-proposal.extent))  # a head, but which way up?
            # In profile, the finder's place is the head's middle, and the face is to one side.
            aside = _PROFILE_SHIFT * proposal.extent
            framings += [proposal._replace(centre=proposal.centre + s) for s in (aside, -aside)]
        best = None
        for framing in framings:
            searched = self.search(image, framing.similarity(self.model.crop_size))
            is_there = searched.measurement.presence > config.glimpse_presence
            if is_there or (is_likely and framing is proposal):
                found = self.fit(image, searched)
                least = best.confidence if best else config.found_confidence
                if found.confidence > least and found.is_plausible(image.shape):
                    best = found
            if best and best.confidence > config.clear_confidence:
                break
        if best is None or self._is_too_small(best):
            return None
        return (
            best if best.confidence > config.clear_confidence or self._is_confirmed(best) else None
        )

    def _is_too_small(self, detection: Detection) -> bool:
        if self.smallest is None:
            return False
        side = abs(self.model.reference.onto(detection.shape).linear) * self.model.crop_size
        return side < self.config.smallest_share * self.smallest

    def _is_confirmed(self, detection: Detection) -> bool:
        """Reframing seeks out what looks most like a face. A real one does in a mirror too."""
        if self.model.mirror is None:
            return True
        (mirrored,) = self.measure([detection.similarity], [cv2.flip(detection.crop, 1)])
        return mirrored.confidence > self.config.found_confidence

    def acquire_all(self, image: np.ndarray, proposals: Iterable[Proposal]) -> Iterator[Detection]:
        """Each face once, however many proposals lead to it.

        From the first unclear one on, they wait until the end, since a later look may be better.
        """
        faces: dict[Proposal, Detection] = {}
        given, clear = 0, self.config.clear_confidence
        for proposal in proposals:
            if any(proposal.overlaps(place) and d.confidence > clear for place, d in faces.items()):
                continue
            if found := self.acquire(image, proposal):
                place = Proposal.of(self.model.reference.onto(found.shape), self.model.crop_size)
                others = [faces[other].confidence for other in faces if place.overlaps(other)]
                if max(others, default=0) < min(found.confidence, clear):
                    faces = {p: d for p, d in faces.items() if not place.overlaps(p)} | {
                        place: found
                    }
                    if found.confidence > clear and given == len(faces) - 1:
                        given += 1
                        yield found
        yield from sorted(list(faces.values())[given:], key=lambda d: -abs(d.similarity.linear))
