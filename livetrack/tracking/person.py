"""What is remembered about someone while they are tracked, and for a moment after."""

import cmath

from livetrack.behaviour.gesture import Gesture, Spotter
from livetrack.behaviour.slow import SlowFeatures
from livetrack.detector.model import Model
from livetrack.result import Face, Phase
from livetrack.shape.similarity import as_points
from livetrack.tracking.identity import SAME, Gallery
from livetrack.tracking.liveness import Liveness
from livetrack.tracking.texture import regions_for
from livetrack.tracking.track import Track

_UNBROKEN = 0.45  # the likeness of two frames in a row, below which there may have been a cut


class Person:
    def __init__(self, model: Model, track: Track, t: float, gestures: list[Gesture]) -> None:
        self.id = 0
        """Given when they are first reported."""
        self.track, self.last_seen = track, t
        self.liveness = Liveness(t)
        self._gallery = Gallery(track.descriptor)
        self._regions = regions_for(model)
        self.slow = SlowFeatures(self._regions)
        self._phase: dict[str, Phase] = {}
        self._spotters = [Spotter(gesture) for gesture in gestures]
        self._last_descriptor = track.descriptor
        self._in_doubt, self._seen_clearly = False, track.clear

    def likeness(self, track: Track) -> float:
        return self._gallery.likeness(track.descriptor)

    def claim_on(self, track: Track) -> float:
        """Above 0 if a newly found face may be theirs. An unclear one needs less likeness."""
        likeness = self.likeness(track)
        if track.clear and self._seen_clearly:
            return likeness - SAME
        # `replaced` judges it again once it is in clear view.
        return max(likeness - SAME / 2, 1e-3 * track.place.overlaps(self.track.place))

    def resume(self, track: Track) -> None:
        self.track, self._in_doubt = track, True

    def replaced(self) -> bool:
        """Whether the track has passed to someone else, as at a cut. Call it once a frame."""
        track = self.track
        if track.descriptor is self._last_descriptor and not self._in_doubt:
            return False
        self._in_doubt |= bool(track.descriptor.dot(self._last_descriptor) < _UNBROKEN)
        self._last_descriptor = track.descriptor
        if not track.clear:
            return False
        if self._in_doubt and self._seen_clearly and self.likeness(track) < SAME:
            return True
        self._in_doubt, self._seen_clearly = False, True
        self._gallery.add(track.descriptor)
        return False

    def observe(self, t: float) -> tuple[Face, list[str]]:
        """The face, and the names of what has just happened to it."""
        track, steadier = self.track, self.track.steadier
        self.last_seen = t
        if track.clear:
            self.liveness.observe(steadier.normalised, track.sighting.reading.errors, t)
        roll = cmath.phase(track.place.extent)
        description = self._regions.describe(steadier.normalised, roll, steadier.texture)
        slow, slowness, phase = self.slow.update(description, track.visible, t)
        names = [
            f"{part}_{now}"
            for part, now in phase.items()
            if now != self._phase.get(part, "neutral")
        ]
        names += [s.gesture.name for s in self._spotters if s.update(description.vector, t)]
        self._phase = dict(phase)
        landmarks, visible = as_points(track.shape).astype("f4"), track.visible.astype("f4")
        return Face(self.id, track.confidence, landmarks, visible, slow, slowness, phase), names
