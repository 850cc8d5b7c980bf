"""What is remembered about someone while they are tracked, and for a moment after."""

import cmath
from typing import Any

import numpy as np

from livetrack.behaviour.blendshapes import BLENDSHAPES, SIGNALS
from livetrack.behaviour.controls import Controls
from livetrack.behaviour.pose import Lens
from livetrack.behaviour.profile import Profile
from livetrack.behaviour.slow import SlowFeatures
from livetrack.behaviour.texture import regions_for
from livetrack.detector.model import Model
from livetrack.gestures.gesture import Gesture
from livetrack.gestures.spotter import Spotter
from livetrack.result import Face, Gaze, Phase, Pose
from livetrack.shape.similarity import as_points
from livetrack.tracking.identity import Gallery
from livetrack.tracking.liveness import Liveness
from livetrack.tracking.track import Track

_RESET_TIME = 0.5  # seconds that are taken as neutral, when that is asked for


class Person:
    """A track, with everything that is learned of whoever it shows."""

    def __init__(self, track: Track, t: float, lens: Lens, profile: Profile | None) -> None:
        self._model = model = track.state.locator.model
        self._config = config = track.state.config
        self.id = 0
        """Given when they are first reported."""
        self.track, self.last_seen = track, t
        self.liveness = Liveness(model.inner, t, config)
        self.readings: np.ndarray | None = None
        """(axes,): the last frame's expression, with their own shape included."""
        self._regions = regions_for(model)
        self.slow = SlowFeatures(self._regions, config, t)
        self._controls = Controls(model, lens, config, profile) if model.head else None
        self._phase: dict[str, Phase] = {}
        self._spotters: dict[str, Spotter] = {}
        self._resting: list[np.ndarray] | None = None
        self._reset_at = t
        self._gallery, self._last_descriptor = (
            Gallery(track.descriptor, config.novel_view),
            track.descriptor,
        )
        self._unverified, self._seen_clearly = True, False

    def reset_neutral(self) -> None:
        """Take the next half second as their face at rest."""
        self._resting, self._reset_at = [], self.last_seen
        self.slow.reset_neutral()

    def use_profile(self, profile: Profile | None) -> None:
        """Read their face by this profile from now on, or by none."""
        if self._controls:
            self._controls.expressions.use(profile)
            self._resting = None

    def likeness(self, track: Track) -> float:
        """Near 0 for another person, up to 1."""
        return self._gallery.likeness(track.descriptor)

    def claim_on(self, track: Track) -> float:
        """Above 0 if a newly found face may be theirs. An unclear one needs less likeness."""
        likeness = self.likeness(track)
        in_place = 1e-3 * track.place.overlaps(self.track.place)
        if track.clear and self._seen_clearly:
            return likeness - self._config.same_person + in_place
        # `replaced` judges it again once it is in clear view.
        return max(likeness - self._config.same_person / 2, 0) + in_place

    def resume(self, track: Track) -> None:
        """Go on with a new track, after they were lost."""
        self.track, self._unverified = track, True
        if self._controls:
            self._controls.restart()

    def replaced(self) -> bool:
        """Whether the track has passed to someone else, as at a cut. Call it once a frame."""
        track = self.track
        if track.descriptor is self._last_descriptor and not self._unverified:
            return False
        self._unverified |= bool(
            track.descriptor.dot(self._last_descriptor) < self._config.same_person
        )
        self._last_descriptor = track.descriptor
        if not track.clear:
            return False
        if (
            self._unverified
            and self._seen_clearly
            and self.likeness(track) < self._config.same_person
        ):
            return True
        # A face that has only been seen blurred by its speed is unlike itself when it stops.
        self._seen_clearly |= track.state.motion.speed < self._config.blurring_speed
        self._unverified = False
        self._gallery.add(track.descriptor)
        return False

    def observe(
        self, t: float, gestures: dict[str, Gesture], mesh: bool = False
    ) -> tuple[Face, list[str]]:
        """The face, with its `mesh` if asked, and the names of what has just happened to it."""
        state, model, self.last_seen = self.track.state, self._model, t
        points, depths, reliability = (
            state.estimate.points,
            state.estimate.depths,
            state.reliability,
        )
        visible = None if reliability.occlusion is None else reliability.visible
        if self.track.clear:
            self.liveness.observe(points, reliability.errors, t)
        placed = as_points(state.similarity.apply(points)).astype("f4")
        fields: dict[str, Any] = {}
        names, expression = list[str](), None
        if controls := self._controls:
            pose, gaze, (self.readings, signals, blendshapes, _), names = controls.update(
                points, depths, state.similarity, visible, t, self.slow.movement
            )
            if self._resting is not None:
                self._resting.append(self.readings)
                controls.expressions.take_as_rest(np.mean(self._resting, axis=0))
                self._resting = self._resting if t - self._reset_at < _RESET_TIME else None
            fields = {"pose": pose, "signals": signals}
            expression = self.readings, controls.expressions.neutral
            if model.eyes:
                irises = placed.take(model.eyes.irises, axis=0)
                fields.update(irises=irises, gaze=gaze, blendshapes=blendshapes)
            # A taught gesture takes the place of the built-in event of its name.
            names = [name for name in names if name not in gestures]
        if mesh and model.mesh and depths is not None:
            fields["mesh"] = model.mesh.complete(points, depths, state.similarity)
        count, roll = model.landmarks, cmath.phase(state.similarity.linear)
        description = self._regions.describe(points[:count], roll, state.texture)
        behaviour = self.slow.update(description, expression, visible, t)
        names = (
            self._phase_changes(behaviour.phase) + names + self._spotted(gestures, description, t)
        )
        seen = reliability.visible[:count].astype("f4")
        return Face(
            self.id, reliability.confidence, placed[:count], seen, *behaviour, **fields
        ), names

    def _phase_changes(self, phase: dict[str, Phase]) -> list[str]:
        if phase == self._phase:
            return []
        before, self._phase = self._phase, dict(phase)
        return [
            f"{part}_{now}" for part, now in phase.items() if now != before.get(part, "neutral")
        ]

    def _spotted(
        self, gestures: dict[str, Gesture], description: np.ndarray, t: float
    ) -> list[str]:
        for name, gesture in gestures.items():
            if name not in self._spotters or self._spotters[name].gesture is not gesture:
                self._spotters[name] = Spotter(gesture, self._config)
        return [name for name in gestures if self._spotters[name].update(description, t)]


def blank_face(model: Model, mesh: bool) -> Face:
    """A face of zeros, with every field and key that `Person.observe` gives."""
    regions = regions_for(model)
    slow = {name: np.zeros(len(region.generic), "f4") for name, region in regions.by_name.items()}
    return Face(
        0,
        0.0,
        np.zeros((model.landmarks, 2), "f4"),
        np.zeros(model.landmarks, "f4"),
        slow,
        slow,
        dict.fromkeys(regions.phased, "neutral"),
        Pose(0, 0, 0, 0, 0, 0) if model.head else None,
        dict.fromkeys(SIGNALS if model.head else (), 0.0),
        irises=np.zeros((2, 2), "f4") if model.eyes else None,
        gaze=Gaze(0, 0) if model.eyes else None,
        blendshapes=dict.fromkeys(BLENDSHAPES if model.eyes else (), 0.0),
        mesh=np.zeros((len(model.mesh), 3), "f4") if mesh and model.mesh else None,
    )
