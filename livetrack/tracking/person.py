"""What is remembered about someone while they are tracked, and for a moment after."""

import cmath

from livetrack.behaviour.controls import Controls
from livetrack.behaviour.gesture import Gesture
from livetrack.behaviour.pose import Lens
from livetrack.behaviour.slow import SlowFeatures
from livetrack.behaviour.spotter import Spotter
from livetrack.detector.model import Model
from livetrack.result import Face, Phase
from livetrack.shape.similarity import as_points
from livetrack.tracking.identity import SAME, Gallery
from livetrack.tracking.liveness import Liveness
from livetrack.tracking.texture import regions_for
from livetrack.tracking.track import Track

_UNBROKEN = 0.45  # the likeness of two frames in a row, below which there may have been a cut


class Person:
    def __init__(self, model: Model, track: Track, t: float, lens: Lens) -> None:
        self.id = 0
        """Given when they are first reported."""
        self.track, self.last_seen = track, t
        self.liveness = Liveness(model.inner, t)
        self._gallery = Gallery(track.descriptor)
        self._regions = regions_for(model)
        self.slow = SlowFeatures(self._regions)
        self._phase: dict[str, Phase] = {}
        self._spotters: dict[str, Spotter] = {}
        self._controls = Controls(lens) if model.is_face else None
        self._last_descriptor = track.descriptor
        self._in_doubt, self._seen_clearly = False, track.clear

    def likeness(self, track: Track) -> float:
        return self._gallery.likeness(track.descriptor)

    def claim_on(self, track: Track) -> float:
        """Above 0 if a newly found face may be theirs. An unclear one needs less likeness."""
        likeness = self.likeness(track)
        in_place = 1e-3 * track.place.overlaps(self.track.place)
        if track.clear and self._seen_clearly:
            return likeness - SAME + in_place
        # `replaced` judges it again once it is in clear view.
        return max(likeness - SAME / 2, 0) + in_place

    def resume(self, track: Track) -> None:
        self.track, self._in_doubt = track, True
        if self._controls:
            self._controls.restart()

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

    def observe(self, t: float, gestures: dict[str, Gesture]) -> tuple[Face, list[str]]:
        """The face, and the names of what has just happened to it."""
        track, steadier = self.track, self.track.steadier
        self.last_seen = t
        if track.clear:
            self.liveness.observe(steadier.normalised, track.sighting.reading.errors, t)
        roll = cmath.phase(track.place.extent)
        description = self._regions.describe(steadier.normalised, roll, steadier.texture)
        behaviour = self.slow.update(description, track.covered, t)
        slow, slowness, phase, _, _ = behaviour
        names = []
        if phase != self._phase:
            changed = (part for part in phase if phase[part] != self._phase.get(part, "neutral"))
            names, self._phase = [f"{part}_{phase[part]}" for part in changed], dict(phase)
        pose, signals = None, dict[str, float | None]()
        if self._controls:
            pose, signals, movements = self._controls.update(
                steadier.normalised, track.pose, track.covered, behaviour, t
            )
            # A taught gesture takes the place of the built-in event of its name.
            names += [name for name in movements if name not in gestures]
        for name, gesture in gestures.items():
            if name not in self._spotters or self._spotters[name].gesture is not gesture:
                self._spotters[name] = Spotter(gesture)
            if self._spotters[name].update(description.vector, t):
                names.append(name)
        landmarks, visible = as_points(track.shape).astype("f4"), track.visible.astype("f4")
        face = Face(
            self.id, track.confidence, landmarks, visible, slow, slowness, phase, pose, signals
        )
        return face, names
