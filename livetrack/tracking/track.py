"""One face, followed from frame to frame."""

import cmath

import numpy as np

from livetrack.detector.locate import Sighting, look, proposal_of
from livetrack.detector.model import Model
from livetrack.tracking.identity import describe
from livetrack.tracking.motion import Motion
from livetrack.tracking.steadier import Steadier

_LOST = 0.4  # presence
_WORTH_REFRAMING = 0.05  # presence
_MISFRAMED = 0.11  # of the crop's side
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
        self.visible = sighting.visible(size)
        self._motion = Motion(model.reference.onto(sighting.shape), model.crop_size, t)
        self._settle(sighting, sighting.shape, t)

    def follow(self, image: np.ndarray, t: float) -> bool:
        """Move on to the next frame. False if the face is not in it."""
        sighting = look(self._model, image, self._motion.predict(t))
        if sighting.reading.presence > _WORTH_REFRAMING:
            pose = self._model.reference.onto(sighting.reading.shape)
            centre = self._model.reference.centre
            shift = abs(pose.linear * centre + pose.shift - centre) / self._model.crop_size
            if shift + 0.3 * abs(cmath.log(pose.linear)) > _MISFRAMED:
                sighting = look(self._model, image, sighting.placement.after(pose))
        if sighting.reading.presence < _LOST or not sighting.plausible(self._size):
            return False
        self.visible = sighting.visible(self._size)
        shape = self.steadier.update(sighting, self.visible, t)
        self._settle(sighting, sighting.placement.apply(shape), t)
        return True

    def _settle(self, sighting: Sighting, shape: np.ndarray, t: float) -> None:
        self.sighting, self.shape = sighting, shape
        pose = self._model.reference.onto(shape)
        self._motion.observe(pose, t)
        self.place = proposal_of(self._model, pose)
        self.descriptor = describe(self._model, self.steadier.texture)
        self.uncovered = float(self.visible.sum()) > _UNCOVERED * len(self.visible)
