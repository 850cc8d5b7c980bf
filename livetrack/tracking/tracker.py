"""The tracker: who is in the frame, under which id."""

import math
import time
from itertools import combinations, count, islice
from pathlib import Path

import numpy as np

from livetrack.behaviour.pose import DEFAULT_FOV, Lens, check_fov
from livetrack.behaviour.profile import Profile, read_profile
from livetrack.behaviour.texture import regions_for
from livetrack.config import DEFAULTS, TrackerConfig
from livetrack.detector.locate import Detection, Locator
from livetrack.detector.model import ModelPath, load_model
from livetrack.errors import ProfileError
from livetrack.gestures.teaching import load_gestures
from livetrack.limits import MAX_FACES
from livetrack.result import Event, Face, Result
from livetrack.shape.image import checked_image
from livetrack.tracking.densify import check_mesh
from livetrack.tracking.inputs import smallest_side
from livetrack.tracking.person import Person, blank_face
from livetrack.tracking.search import Search, count_others
from livetrack.tracking.stages.records import grid_for
from livetrack.tracking.threads import one_blas_thread
from livetrack.tracking.track import Track, follow


class Tracker:
    """Follows faces through the frames of one video.

    A tracker does no I/O once it is made, starts no thread, and belongs to one thread.

    Parameters
    ----------
    model : path, optional
        A model file. The default is the shipped face model.
    max_faces : int
        How many to follow, up to 32.
    gestures : path, optional
        A file from `livetrack teach`, whose gestures are then reported as events.
    fov : float
        The camera's field of view, in degrees across the frame's longer side.
    mesh : bool
        Give each face its `mesh`.
    profile : path, optional
        A file from `livetrack calibrate`. Every face is read as that person's.
    config : livetrack.config.TrackerConfig
        The thresholds, for experiments. Their names may change in any release.
    min_face : float, optional
        The smallest face to find, in pixels between its outer eye corners. By default,
        faces are found reliably from 30, and smaller ones are kept too. With a value, faces
        under three quarters of it are left out. A smaller value costs time.
    """

    def __init__(
        self,
        model: ModelPath | None = None,
        max_faces: int = 1,
        gestures: ModelPath | None = None,
        fov: float = DEFAULT_FOV,
        mesh: bool = False,
        profile: ModelPath | None = None,
        config: TrackerConfig = DEFAULTS,
        min_face: float | None = None,
    ) -> None:
        if not 1 <= max_faces <= MAX_FACES:
            raise ValueError(f"max_faces must be from 1 to {MAX_FACES}, not {max_faces}")
        check_fov(fov)
        with one_blas_thread:
            self.model, self._max_faces, self._fov = load_model(model), max_faces, fov
            # Built now, and not in the frame that first shows a face
            regions_for(self.model)
            grid_for(self.model)
            self._locator = Locator(self.model, config, smallest_side(self.model, min_face))
            self._config, self.mesh = config, mesh
            self.gestures = {} if gestures is None else load_gestures(self.model, Path(gestures))
        self._ids, self._event_ids, self._frames = count(1), count(1), count()
        self.reset()
        self.profile = None if profile is None else read_profile(Path(profile))

    @property
    def max_faces(self) -> int:
        """How many faces it follows at most."""
        return self._max_faces

    @property
    def mesh(self) -> bool:
        """Whether each face has its `mesh`. A new value holds from the next frame."""
        return self._mesh

    @mesh.setter
    def mesh(self, wanted: bool) -> None:
        if wanted:
            check_mesh(self.model)
        self._mesh = bool(wanted)

    @property
    def profile(self) -> Profile | None:
        """The calibration that every face is read by. A new value holds at once, for everyone."""
        return self._profile

    @profile.setter
    def profile(self, profile: Profile | None) -> None:
        if not isinstance(profile, Profile | None):
            raise TypeError(f"expected a Profile or None, but got {type(profile).__name__}")
        if profile and not self.model.is_face:
            raise ProfileError(f"a profile is of a face, and this model tracks a {self.model.name}")
        self._profile = profile
        for person in filter(None, [*self._present, *self._missing, self._rival]):
            person.use_profile(profile)

    def reset(self) -> None:
        """Forget every face. Ids are not used again."""
        self._size = (0, 0)
        self._t = self._next_search = -math.inf
        self._present: list[Person] = []
        self._missing: list[Person] = []
        self._rival: Person | None = None

    def reset_neutral(self, face_id: int | None = None) -> None:
        """Take the next half second as the neutral face: of one id, or of everyone."""
        for person in self._present + self._missing:
            if face_id in (None, person.id):
                person.reset_neutral()

    def basis_images(self, face_id: int | None = None) -> np.ndarray | None:
        """(1 + k, side, side): a face's mean texture, then ARCA's basis images.

        The default is the first face. None if that face is not in the last frame.
        """
        person = next((each for each in self._present if face_id in (None, each.id)), None)
        if person is None:
            return None
        state = person.track.state
        warp, template = state.grid.aligner.warp, state.template
        images = np.vstack([template.mean, template.basis]) * warp.inside
        return images.reshape(len(images), warp.side, -1)

    @property
    def people(self) -> tuple[Person, ...]:
        """What is known of each face of the last frame, in order of id. It is not a stable API."""
        return tuple(self._present)

    def blank_face(self) -> Face:
        """A face of zeros, with every field and key that this tracker's faces have."""
        return blank_face(self.model, self._mesh)

    def update(self, frame: np.ndarray, t: float | None = None) -> Result:
        """Track one frame. A backward `t`, a gap of over 2.5 s or a new size starts afresh.

        Parameters
        ----------
        frame : (height, width, 3) or (height, width) uint8 array
            BGR or grey.
        t : float, optional
            When it was taken, in seconds. The default is now.

        Returns
        -------
        result : Result
            Its events are those that ended in this frame.
        """
        image = checked_image(frame)
        t = time.perf_counter() if t is None else float(t)
        if not math.isfinite(t):
            raise ValueError(f"t must be a finite number of seconds, not {t}")
        with one_blas_thread:
            return self._update(image, t)

    def faces_in(self, frame: np.ndarray) -> int:
        """How many faces there are in the frame that `update` was last given, followed or not.

        It searches the whole frame, which costs as much as several updates, and changes nothing.
        """
        image, taken = checked_image(frame), [person.track.place for person in self._present]
        with one_blas_thread:
            return len(taken) + count_others(self._locator, image, taken)

    def _update(self, image: np.ndarray, t: float) -> Result:
        size = (image.shape[1], image.shape[0])
        if size != self._size or not 0 <= t - self._t <= self._config.remembered_for:
            self._start(image, size, t)
        else:
            self._t = t
            self._follow(image)
            self._look_for_more(image)
        for person in self._present:
            person.id = person.id or next(self._ids)
        self._present.sort(key=lambda person: person.id)
        faces, events = [], []
        for person in self._present:
            face, names = person.observe(t, self.gestures, self._mesh)
            faces.append(face)
            events += [Event(next(self._event_ids), t, person.id, name) for name in names]
        return Result(tuple(faces), next(self._frames), t, size, tuple(events))

    def _start(self, image: np.ndarray, size: tuple[int, int], t: float) -> None:
        self.reset()
        self._size, self._t, self._search = size, t, Search(self._locator, size)
        for detection in islice(self._search.everywhere(image), self._max_faces):
            self._admit(image, detection)

    def _follow(self, image: np.ndarray) -> None:
        t = self._t
        self._missing = [p for p in self._missing if t - p.last_seen <= self._config.remembered_for]
        lost = follow([person.track for person in self._present], image, t)
        for person in [person for person in self._present if person.track in lost]:
            self._lose(person)
        # When one face passes behind another, both tracks can end up on the nearer.
        for pair in combinations(self._present[:], 2):
            first, second = pair
            if first.track.place.overlaps(second.track.place) and set(pair) <= set(self._present):
                self._lose(min(pair, key=lambda person: person.likeness(person.track)))
        for person in self._present:
            person.track.allow_for(other.track for other in self._present)
        for person in [person for person in self._present if person.replaced()]:
            self._lose(person)
            self._admit(image, person.track.detection)

    def _lose(self, person: Person) -> None:
        self._present.remove(person)
        self._missing = [*self._missing[-MAX_FACES:], person]

    def _look_for_more(self, image: np.ndarray) -> None:
        if len(self._present) < self._max_faces:
            self._rival = None
            if detection := self._search_step(image, larger_than=0):
                self._admit(image, detection)
            return
        pictures = [person for person in self._present if not person.liveness.alive(self._t)]
        if pictures:
            self._challenge(image, min(pictures, key=_size_of))
        else:
            self._rival = None

    def _challenge(self, image: np.ndarray, picture: Person) -> None:
        """Watch a larger face, unreported, and give it the place if it shows life first."""
        rival, least = self._rival, self._config.larger_rival * _size_of(picture)
        if rival is None:
            if (detection := self._search_step(image, least)) and (
                track := self._new_track(image, detection)
            ):
                self._rival = self._person_of(track)
        elif not follow([rival.track], image, self._t) and _size_of(rival) > least:
            rival.observe(self._t, {})
            if rival.liveness.alive(self._t):
                self._lose(picture)
                self._present.append(rival)
                self._rival = None
        else:
            self._rival = None

    def _search_step(self, image: np.ndarray, larger_than: float) -> Detection | None:
        urgent = not self._present or self._search.busy or (self._missing and not larger_than)
        if not urgent and self._t < self._next_search:
            return None
        self._next_search = self._t + self._config.search_interval * (3 if larger_than else 1)
        taken = [person.track.place for person in self._present]
        return self._search.step(image, self._t, taken, larger_than)

    def _admit(self, image: np.ndarray, detection: Detection) -> None:
        if track := self._new_track(image, detection):
            self._present.append(self._person_of(track))

    def _new_track(self, image: np.ndarray, detection: Detection) -> Track | None:
        """None if the face is tracked already."""
        track = Track(self._locator, image, detection, self._t)
        track.allow_for(person.track for person in self._present)
        return None if any(track.place.overlaps(p.track.place) for p in self._present) else track

    def _person_of(self, track: Track) -> Person:
        """The missing person that the track shows, or a new one."""
        known = max(self._missing, key=lambda person: person.claim_on(track), default=None)
        if known is None or known.claim_on(track) <= 0:
            return Person(track, self._t, Lens(self._size, self._fov), self._profile)
        self._missing.remove(known)
        known.resume(track)
        return known


def _size_of(person: Person) -> float:
    return abs(person.track.place.extent)
