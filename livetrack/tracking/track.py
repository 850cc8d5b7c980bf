"""One face, followed from frame to frame."""

import cmath
from collections.abc import Iterable

import numpy as np

from livetrack.detector.locate import Sighting, infer, look, look_at, proposal_of
from livetrack.detector.model import Model
from livetrack.shape.crop import cut
from livetrack.shape.similarity import IDENTITY, Similarity
from livetrack.tracking.identity import describe
from livetrack.tracking.motion import Motion
from livetrack.tracking.steadier import Steadier

_LOST, _SHAKY, _CLEAR = 0.1, 0.3, 0.85  # confidence
_MAX_SHAKY = 1  # frames in a row
_WORTH_REFRAMING = 0.05  # presence
_MISFRAMED = 0.11  # of the crop's side
_MAX_UNCHECKED = 2  # frames in a row without the detector
_HEAD_REACH = 0.6  # of the side of its face's crop
_DESCRIBE_EVERY = 0.15  # seconds, while nothing sudden happens
_RECHECK_EVERY = 0.2  # seconds
_TURNED = 0.3  # of the face's width that the nose is off its middle, at about 35 degrees
_IN_VIEW = 0.7  # visibility
_UNCOVERED = 0.9  # mean visibility


class Track:
    """An unbroken run of sightings. Whose face it is, is the tracker's business."""

    def __init__(
        self,
        model: Model,
        sighting: Sighting,
        size: tuple[int, int],
        t: float,
        steadier: type[Steadier],
    ) -> None:
        self._model, self._size = model, size
        self.steadier = steadier(model, sighting, t)
        self._accept(sighting)
        pose = model.reference.onto(sighting.shape)
        self._motion = Motion(pose, model.crop_size, t)
        self.confidence, self._shaky = sighting.confidence, 0
        self._described_at = self._next_recheck = t
        self._settle(sighting.shape, pose, t)

    def follow(self, image: np.ndarray, t: float) -> bool:
        """Move on to the next frame. False if the face is not in it."""
        model, steadier = self._model, self.steadier
        placement = self._motion.predict(t)
        crop = cut(image, placement, model.crop_size)
        # The detector is half of a frame's cost, and has little to add while the template fits.
        alignment = None
        if steadier.calm and self.confidence > _CLEAR and self._unchecked < _MAX_UNCHECKED:
            alignment = steadier.align(crop, IDENTITY, self.covered, t)
        if alignment and steadier.calm:
            self._unchecked += 1
            shape = alignment.shape
        else:
            near = alignment.shape if alignment else steadier.normalised
            first = Sighting(placement, crop, model.detectors.read(crop, near))
            sighting, pose = self._well_framed(image, self._rechecked(image, first, t))
            self.confidence = sighting.confidence
            self._shaky = self._shaky + 1 if self.confidence < _SHAKY else 0
            if (
                self.confidence < _LOST
                or self._shaky > _MAX_SHAKY
                or not sighting.plausible(self._size)
            ):
                return False
            self._accept(sighting)
            if alignment is None or sighting is not first or self._hidden:
                alignment = steadier.align(sighting.crop, pose, self.covered, t)
            placement, shape = sighting.placement, steadier.anchor(alignment, sighting.reading)
        pose = model.reference.onto(shape)
        steadier.learn(alignment, shape, pose, t)
        self._settle(placement.apply(shape), placement.after(pose), t)
        return True

    def mind(self, others: Iterable["Track"]) -> None:
        """A larger head nearby spoils the view: the detector does not notice such a cover."""
        size = abs(self.place.extent)
        for other in others:
            reach = 0.5 * size + _HEAD_REACH * abs(other.place.extent)
            if (
                abs(other.place.extent) > size
                and abs(other.place.centre - self.place.centre) < reach
            ):
                self.clear = False

    def _accept(self, sighting: Sighting) -> None:
        self.sighting, self._unchecked = sighting, 0
        """The detector's last look."""
        self.visible = visible = sighting.visible(self._size)
        least = visible.min()
        self.covered = visible if least < _IN_VIEW else None
        """`visible`, unless every landmark is plainly in view."""
        self._hidden = least < 0.5
        self._uncovered = least > _UNCOVERED or visible.sum() > _UNCOVERED * len(visible)

    def _rechecked(self, image: np.ndarray, sighting: Sighting, t: float) -> Sighting:
        """Detectors that follow can stay on the wrong finger, so search again when in doubt."""
        model, reading = self._model, sighting.reading
        if not model.detectors.follows or reading.visible.min() > 0.5:
            return sighting
        if t < self._next_recheck and sighting.confidence > _CLEAR:
            return sighting
        self._next_recheck = t + _RECHECK_EVERY
        fresh = look_at(model, image, infer(model, look(model, image, sighting.placement)))
        return fresh if fresh.reading.visible.sum() > reading.visible.sum() + 1 else sighting

    def _well_framed(self, image: np.ndarray, sighting: Sighting) -> tuple[Sighting, Similarity]:
        """The sighting, or a second if the face was far from its middle; and the pose in it."""
        reference = self._model.reference
        pose = reference.onto(sighting.reading.shape)
        shift = abs(pose.linear * reference.centre + pose.shift - reference.centre)
        misframing = shift / self._model.crop_size + 0.3 * abs(cmath.log(pose.linear))
        if misframing < _MISFRAMED or sighting.reading.presence < _WORTH_REFRAMING:
            return sighting, pose
        sighting = look_at(self._model, image, sighting.shape)
        return sighting, reference.onto(sighting.reading.shape)

    def _settle(self, shape: np.ndarray, pose: Similarity, t: float) -> None:
        self.shape, self.pose = shape, pose
        self._motion.observe(pose, t)
        self.place = proposal_of(self._model, pose)
        if self.steadier.upset or t - self._described_at > _DESCRIBE_EVERY:
            self.descriptor, self._described_at = describe(self._model, self.steadier.texture), t
        facing = not self._model.is_face or _facing(self.steadier.normalised)
        self.clear = self._uncovered and facing and self.confidence > _CLEAR
        """Whether the face is seen well enough to tell whose it is."""


def _facing(normalised: np.ndarray) -> bool:
    nose, right, left = normalised.item(30).real, normalised.item(1).real, normalised.item(15).real
    return abs(nose - (right + left) / 2) < _TURNED * (left - right)
