"""Stored files with one array spoilt either work or are refused, and never fail mid-stream."""

from pathlib import Path

import numpy as np
import pytest

import livetrack
from livetrack.detector.model import SHIPPED
from tests.support import spoilt_copies

GESTURES = Path(__file__).with_name("stored") / "gestures-v1.npz"


@pytest.mark.parametrize(("option", "file"), [("model", SHIPPED), ("gestures", GESTURES)])
def test_a_spoilt_file_works_or_is_refused(option, file, tmp_path, demo_frames):
    refusals = 0
    for path in spoilt_copies(file, tmp_path):
        try:
            tracker = livetrack.Tracker(**{option: path})
        except (livetrack.ModelError, livetrack.GestureError):
            refusals += 1
            continue
        for number, frame in enumerate(demo_frames[:3]):
            faces = tracker.update(frame, number / 30).faces
            assert all(np.isfinite(face.landmarks).all() for face in faces), path.name
    assert refusals > 20
