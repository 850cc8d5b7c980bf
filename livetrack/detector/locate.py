"""From a rough place in a picture to landmarks: the local detectors, then the graph."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from livetrack.detector.finder import Proposal
from livetrack.detector.inference import choose
from livetrack.detector.model import Model
from livetrack.detector.reading import Reading
from livetrack.shape.crop import cut
from livetrack.shape.similarity import IDENTITY, Similarity

_GLIMPSE = 0.1  # the presence that a roughly placed crop needs, to earn a second look
FOUND = 0.55  # confidence
_SMALLEST = 20  # pixels across a face's crop
GRAPH_FLOOR = 1e-3  # the gamma of the graph's own candidate
_DOUBTFUL_ERROR = 3.0  # crop pixels, about 7% of the distance between the eye corners


class Sighting(NamedTuple):
    """One look at a face."""

    placement: Similarity  # from the crop to the picture
    crop: np.ndarray
    reading: Reading

    @property
    def shape(self) -> np.ndarray:
        return self.placement.apply(self.reading.shape)

    @property
    def confidence(self) -> float:
        """1 for a face whose landmarks are expected to be exact; a half at the doubtful error."""
        error = float(self.reading.errors.sum()) / len(self.reading.errors)
        return self.reading.presence / (1 + (error / _DOUBTFUL_ERROR) ** 4)

    def visible(self, size: tuple[int, int]) -> np.ndarray:
        """The detectors' own judgement, and 0 outside a picture of that width and height."""
        middle = complex(size[0] - 1, size[1] - 1) / 2
        away = self.placement.shift + self.placement.linear * len(self.crop) / 2 * (1 + 1j) - middle
        reach = 0.75 * abs(self.placement.linear) * len(self.crop)
        if abs(away.real) + reach < middle.real and abs(away.imag) + reach < middle.imag:
            return self.reading.visible
        shape = self.shape - middle
        inside = (np.abs(shape.real) <= size[0] / 2) & (np.abs(shape.imag) <= size[1] / 2)
        return self.reading.visible * inside

    def plausible(self, size: tuple[int, int]) -> bool:
        """Whether a face of this size, in this place, could be seen in such a picture."""
        side = abs(self.placement.linear) * len(self.crop)
        middle = self.placement.shift + self.placement.linear * len(self.crop) / 2 * (1 + 1j)
        beyond = max(-middle.real, -middle.imag, middle.real - size[0], middle.imag - size[1])
        return _SMALLEST <= side <= 4 * min(size) and beyond < 0.2 * side


def look(model: Model, image: np.ndarray, placement: Similarity) -> Sighting:
    """Read one crop, knowing no more than that the object is about there."""
    crop = cut(image, placement, model.crop_size)
    return Sighting(placement, crop, model.detectors.read(crop))


def look_at(
    model: Model, image: np.ndarray, shape: np.ndarray, offset: Similarity = IDENTITY
) -> Sighting:
    """Read the crop that frames `shape`, or one that is `offset` from it."""
    placement = model.reference.onto(shape).after(offset)
    crop = cut(image, placement, model.crop_size)
    return Sighting(placement, crop, model.detectors.read(crop, placement.undo(shape)))


def proposal_of(model: Model, pose: Similarity) -> Proposal:
    """What the finder would say of a face that is already known."""
    return Proposal(
        1.0, pose.shift + pose.linear * model.crop_middle, pose.linear * model.crop_size
    )


def infer(model: Model, sighting: Sighting) -> np.ndarray:
    """The shape that the graph chooses among a sighting's candidates, in the picture."""
    candidates, confidences = model.detectors.candidates(sighting.reading)
    pose = model.reference.onto(sighting.reading.shape)
    shape = choose(model.graph, pose.undo(candidates), confidences, GRAPH_FLOOR)[0]
    return sighting.placement.after(pose).apply(shape)


def fit(model: Model, image: np.ndarray, first: Sighting) -> Sighting:
    """From a rough look to a good one."""
    # The graph allows for neither roll nor scale, so the second crop takes them out.
    shape = infer(model, first)
    if model.detectors.follows:
        shape = infer(model, look(model, image, model.reference.onto(shape)))
    return look_at(model, image, shape)


def acquire(model: Model, image: np.ndarray, proposal: Proposal) -> Sighting | None:
    """A well-framed look at the face that the finder proposes, if there really is one."""
    first = look(model, image, proposal.placement(model.crop_size))
    if first.reading.presence < _GLIMPSE:
        return None
    sighting = fit(model, image, first)
    if sighting.reading.presence > 0.9 and sighting.confidence < FOUND:  # a profile, perhaps
        sighting = look_at(model, image, sighting.shape)
    size = (image.shape[1], image.shape[0])
    return sighting if sighting.confidence > FOUND and sighting.plausible(size) else None


def acquire_all(
    model: Model, image: np.ndarray, proposals: Iterable[Proposal]
) -> Iterator[Sighting]:
    """Each face once, however many proposals lead to it."""
    places: list[Proposal] = []
    for proposal in proposals:
        if not any(map(proposal.overlaps, places)) and (found := acquire(model, image, proposal)):
            place = proposal_of(model, model.reference.onto(found.shape))
            if not any(map(place.overlaps, places)):
                places.append(place)
                yield found
