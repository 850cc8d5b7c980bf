"""The tracker: who is in the frame, under which id."""

import math
import time
from itertools import combinations, count, islice
from pathlib import Path

import numpy as np

from livetrack.behaviour.head import learned_head
from livetrack.behaviour.pose import DEFAULT_FOV, Lens, check_fov
from livetrack.detector.locate import Sighting
from livetrack.detector.model import ModelPath, load_model
from livetrack.limits import MAX_FACES
from livetrack.result import Event, Result
from livetrack.tracking.inputs import checked_image
from livetrack.tracking.person import Person
from livetrack.tracking.search import Search
from livetrack.tracking.steadier import Steadier
from livetrack.tracking.teaching import load_gestures
from livetrack.tracking.texture import regions_for
from livetrack.tracking.threads import one_blas_thread
from livetrack.tracking.track import Track

_REMEMBERED_FOR = 2.5  # seconds: the promised two, and time for the search to come round
_SEARCH_INTERVAL = 0.09  # seconds between steps of the search, while some face is tracked
_LARGER = 1.1


class Tracker:
    """Follows up to `max_faces` faces through the frames of one video.

    `model` is the path of a model file, or None for the shipped face model. `gestures` is the path
    of a file from `livetrack teach`, whose gestures are then reported as events. `fov` is the
    camera's field of view, in degrees across the frame's longer side.
    A tracker does no I/O and starts no thread, and belongs to one thread.
    """

    _steadier = Steadier

    def __init__(
        self,
        model: ModelPath | None = None,
        max_faces: int = 1,
        gestures: ModelPath | None = None,
        fov: float = DEFAULT_FOV,
    ) -> None:
        if not 1 <= max_faces <= MAX_FACES:
            raise ValueError(f"max_faces must be from 1 to {MAX_FACES}, not {max_faces}")
        check_fov(fov)
        with one_blas_thread:
            self.model, self._max_faces, self._fov = load_model(model), max_faces, fov
            # Built now, and not in the frame that first shows a face
            regions_for(self.model)
            learned_head()
            self.gestures = {} if gestures is None else load_gestures(self.model, Path(gestures))
        self._ids, self._event_ids, self._frames = count(1), count(1), count()
        self.reset()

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
                person.slow.reset_neutral()

    def basis_images(self) -> np.ndarray | None:
        """(1 + k, side, side): the first face's mean texture, then ARCA's basis images."""
        return self._present[0].track.steadier.images() if self._present else None

    def update(self, frame: np.ndarray, t: float | None = None) -> Result:
        """Track one BGR or grey uint8 frame, taken at `t` seconds (by default, now).

        A backward `t`, a gap of over 2.5 s or a new frame size starts afresh.
        """
        image = checked_image(frame)
        t = time.monotonic() if t is None else float(t)
        if not math.isfinite(t):
            raise ValueError(f"t must be a finite number of seconds, not {t}")
        with one_blas_thread:
            return self._update(image, t)

    def _update(self, image: np.ndarray, t: float) -> Result:
        size = (image.shape[1], image.shape[0])
        if size != self._size or not 0 <= t - self._t <= _REMEMBERED_FOR:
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
            face, names = person.observe(t, self.gestures)
            faces.append(face)
            events += [Event(next(self._event_ids), t, person.id, name) for name in names]
        return Result(tuple(faces), next(self._frames), t, size, tuple(events))

    def _start(self, image: np.ndarray, size: tuple[int, int], t: float) -> None:
        self.reset()
        self._size, self._t, self._search = size, t, Search(self.model, size)
        for sighting in islice(self._search.everywhere(image), self._max_faces):
            self._admit(sighting)

    def _follow(self, image: np.ndarray) -> None:
        t = self._t
        self._missing = [p for p in self._missing if t - p.last_seen <= _REMEMBERED_FOR]
        for person in self._present[:]:
            if not person.track.follow(image, t):
                self._lose(person)
        # When one face passes behind another, both tracks can end up on the nearer.
        for pair in combinations(self._present[:], 2):
            first, second = pair
            if first.track.place.overlaps(second.track.place) and set(pair) <= set(self._present):
                self._lose(min(pair, key=lambda person: person.likeness(person.track)))
        for person in self._present:
            person.track.mind(other.track for other in self._present)
        for person in [person for person in self._present if person.replaced()]:
            self._lose(person)
            self._admit(person.track.sighting)

    def _lose(self, person: Person) -> None:
        self._present.remove(person)
        self._missing = [*self._missing[-MAX_FACES:], person]

    def _look_for_more(self, image: np.ndarray) -> None:
        if len(self._present) < self._max_faces:
            self._rival = None
            if sighting := self._search_step(image, larger_than=0):
                self._admit(sighting)
            return
        pictures = [person for person in self._present if not person.liveness.alive(self._t)]
        if pictures:
            self._challenge(image, min(pictures, key=_size_of))
        else:
            self._rival = None

    def _challenge(self, image: np.ndarray, picture: Person) -> None:
        """Watch a larger face, unreported, and give it the place if it shows life first."""
        rival, least = self._rival, _LARGER * _size_of(picture)
        if rival is None:
            if (sighting := self._search_step(image, least)) and (
                track := self._new_track(sighting)
            ):
                self._rival = self._person_of(track)
        elif rival.track.follow(image, self._t) and _size_of(rival) > least:
            rival.observe(self._t, {})
            if rival.liveness.alive(self._t):
                self._lose(picture)
                self._present.append(rival)
                self._rival = None
        else:
            self._rival = None

    def _search_step(self, image: np.ndarray, larger_than: float) -> Sighting | None:
        urgent = not self._present or self._search.busy or (self._missing and not larger_than)
        if not urgent and self._t < self._next_search:
            return None
        self._next_search = self._t + _SEARCH_INTERVAL * (3 if larger_than else 1)
        taken = [person.track.place for person in self._present]
        return self._search.step(image, self._t, taken, larger_than)

    def _admit(self, sighting: Sighting) -> None:
        if track := self._new_track(sighting):
            self._present.append(self._person_of(track))

    def _new_track(self, sighting: Sighting) -> Track | None:
        """None if the face is tracked already."""
        track = Track(self.model, sighting, self._size, self._t, self._steadier)
        track.mind(person.track for person in self._present)
        return None if any(track.place.overlaps(p.track.place) for p in self._present) else track

    def _person_of(self, track: Track) -> Person:
        """The missing person that the track shows, or a new one."""
        known = max(self._missing, key=lambda person: person.claim_on(track), default=None)
        if known is None or known.claim_on(track) <= 0:
            return Person(self.model, track, self._t, Lens(self._size, self._fov))
        self._missing.remove(known)
        known.resume(track)
        return known


def _size_of(person: Person) -> float:
    return abs(person.track.place.extent)
