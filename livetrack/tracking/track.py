"""One face, followed from frame to frame."""

from collections.abc import Iterable, Sequence

import numpy as np

from livetrack.detector.finder import Proposal
from livetrack.detector.locate import Detection, Locator
from livetrack.timing import is_due
from livetrack.tracking.identity import describe
from livetrack.tracking.stages.align import align
from livetrack.tracking.stages.fuse import fuse
from livetrack.tracking.stages.measure import choose_networks, measure
from livetrack.tracking.stages.predict import is_dark, predict
from livetrack.tracking.stages.records import Frame, State
from livetrack.tracking.stages.update import begin, update

_HEAD_REACH = 0.6  # of the side of its face's crop


class Track:
    """An unbroken run of frames that show one face. Whose it is, is the tracker's business."""

    def __init__(self, locator: Locator, image: np.ndarray, detection: Detection, t: float) -> None:
        if not locator.model.detectors.follows:
            # Framed as later frames will be, or the difference would read as an expression.
            detection = locator.look_at(image, detection.shape)
        locator.refine_eyes(image, [(detection.similarity, detection.measurement)])
        self.state = begin(locator, image, detection, t)
        self.detection = detection
        """The latest."""
        self._summarise(describing=True)

    def advance(self, frame: Frame) -> None:
        """Take in a frame that has passed the other stages."""
        state = self.state
        due = is_due(state.started, state.t, frame.t, 3 * state.config.sample_interval)
        update(state, frame)
        self.detection = frame.detection or self.detection
        self._summarise(due or state.changed)

    def _summarise(self, describing: bool) -> None:
        state, model = self.state, self.state.locator.model
        self.place = Proposal.of(state.similarity, model.crop_size)
        if describing:
            self.descriptor = describe(model, state.texture)
        config, reliability = state.config, state.reliability
        self.clear = (
            reliability.confidence > config.identity_confidence
            and (reliability.occlusion is None or not reliability.occlusion[model.inner].any())
            and (not model.is_face or _nose_offset(state.estimate.points) < config.max_nose_offset)
        )
        """Whether the face is seen well enough to tell whose it is."""

    def allow_for(self, others: Iterable["Track"]) -> None:
        """A larger head nearby spoils the view: the detectors do not notice such an occlusion."""
        size = abs(self.place.extent)
        for other in others:
            larger, apart = abs(other.place.extent), abs(other.place.centre - self.place.centre)
            if larger > size and apart < 0.5 * size + _HEAD_REACH * larger:
                self.clear = False


def follow(tracks: Sequence[Track], image: np.ndarray, t: float) -> list[Track]:
    """Move each track on to the next frame. Returns those whose face is not in it."""
    frames = [(track, predict(track.state, image, t)) for track in tracks]
    frames = [(track, frame) for track, frame in frames if not is_dark(track.state, frame)]
    measured = []
    for track, frame in frames:
        align(track.state, frame)
        choose_networks(track.state, frame)
        if frame.needs_face or frame.needs_eyes:
            measured.append((track.state, frame))
    if measured:
        measure(image, measured)
    lost = []
    for track, frame in frames:
        if frame.detection and _is_lost(track.state, image, frame.detection, t):
            lost.append(track)
            continue
        if frame.measurement:
            fuse(track.state, frame, frame.measurement)
        track.advance(frame)
    return lost


def _is_lost(state: State, image: np.ndarray, detection: Detection, t: float) -> bool:
    config = state.config
    unsure = detection.confidence < config.lost_confidence
    return (
        detection.measurement.presence < config.lost_confidence / 2
        or (unsure and t - state.confident_at > config.lost_after)
        or not detection.is_plausible(image.shape)
    )


def _nose_offset(points: np.ndarray) -> float:
    """How far the nose is from the middle of the face, in the face's widths."""
    nose, right, left = points.item(30).real, points.item(1).real, points.item(15).real
    return abs(nose - (right + left) / 2) / max(left - right, 1e-6)
