"""The other way to fuse: one solve for all the landmarks, with the graph as their prior."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np

from livetrack.config import DEFAULTS
from livetrack.detector.measurement import Measurement
from livetrack.tracking.stages.fuse import fuse
from livetrack.tracking.stages.records import Frame, State
from tools import data
from tools.benchmark import paths
from tools.benchmark.ablation import mouth_errors, timed_frames
from tools.benchmark.common import Row
from tools.benchmark.steadiness import wobbles


def _fuse_at_once(state: State, frame: Frame, seen: Measurement) -> None:
    """x = argmin |x - prior|^2 / P + |x - z|^2 / R + (x - mean)' Lambda (x - mean).

    The first two terms are the filter's posterior, so the graph is solved against that.
    """
    fuse(state, frame, seen)
    landmarks = frame.estimate.points[: state.locator.model.landmarks]
    landmarks[:] = state.locator.reconciled(landmarks, np.sqrt(frame.estimate.variances))


@contextmanager
def _fusing(at_once: bool) -> Iterator[None]:
    with patch("livetrack.tracking.track.fuse", _fuse_at_once if at_once else fuse):
        yield


def single_solve(clips: Sequence[str] = data.CHECKING) -> Iterator[Row]:
    for name, at_once in (("each point apart", False), ("a single solve", True)):
        with _fusing(at_once):
            for path in paths.PATHS:
                yield Row(f"wobble, {path}: {name}", wobbles([DEFAULTS], clips, path)[0])
            errors = [mouth_errors([DEFAULTS], timed_frames(clip, 500)) for clip in clips]
            yield Row(f"error while the mouth moves: {name}", float(np.nanmean(errors)))
