import shutil
import time
from unittest.mock import Mock

import cv2
import numpy as np
import pytest

import livetrack
from livetrack.capture.backlog import Backlog
from livetrack.capture.files import pictures_in
from livetrack.capture.pace import Pace
from livetrack.capture.ring import Frame, Ring
from livetrack.capture.source import Source
from livetrack.capture.thread import Capture


def test_the_ring_gives_the_newest_frame_and_counts_the_rest():
    ring = Ring()
    for number in range(5):
        ring.put(Frame(None, number, 0, 0))
    assert (ring.newest(0).number, ring.dropped) == (4, 4)
    assert ring.newest(0) is None
    ring.put(Frame(None, 5, 0, 0))
    ring.close()
    assert (ring.newest(0).number, ring.dropped) == (5, 4)
    with pytest.raises(EOFError):
        ring.newest(0)


def test_every_frame_is_either_read_or_counted_as_dropped():
    source = Source("counter", lambda: ((None, number / 500) for number in range(200)))
    with Capture(source) as capture:
        numbers = []
        for frame in filter(None, capture.newest_frames(1)):
            numbers.append(frame.number)
            time.sleep(0.02)
    assert numbers == sorted(set(numbers))
    assert numbers[-1] == 199
    assert 0 < capture.dropped == 200 - len(numbers)


@pytest.mark.parametrize(
    "name", ["rec-12:30.mp4", "café 100%.MP4", "me@home.mp4", "demo", "caf\udce9.mp4"]
)
def test_a_file_gives_every_frame_at_its_own_time(video, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    shutil.copy(video, name)
    times = [t for _, t in livetrack.frames("./demo" if name == "demo" else name)]
    np.testing.assert_allclose(times, np.arange(45) / 30, atol=1e-3)


def test_a_folder_is_read_in_natural_order(tmp_path):
    for number, name in enumerate(["é1.png", "é2.PNG", "é10.bmp"]):
        cv2.imencode(name[-4:], np.full((8, 8), number, np.uint8))[1].tofile(tmp_path / name)
    (tmp_path / "._é1.png").write_text("a resource fork")
    (tmp_path / "notes.txt").write_text("notes")
    assert [frame[0, 0].tolist() for frame, _ in livetrack.frames(tmp_path)] == [
        [n] * 3 for n in range(3)
    ]


@pytest.mark.parametrize(
    "names",
    [
        ["0.5", "1.05", "1.1", "1.25", "2", "10.0"],
        ["t 0.25", "t 0.5", "t 0.75"],
        ["1.033", "1.100", "1.5"],
        ["take1.1", "take1.9", "take1.10", "take2.1"],
        ["2024.1.9", "2024.1.12", "2024.11.2"],
    ],
)
def test_numbers_with_a_point_are_in_order(tmp_path, names):
    for name in names:
        (tmp_path / f"{name}.jpg").touch()
    found = [path.stem for path in pictures_in(tmp_path)]
    assert found == names


FRAMES = np.arange(300)


@pytest.mark.parametrize(
    ("stamps", "arrivals", "skipped"),
    [
        (FRAMES / 30, FRAMES / 30, []),
        (FRAMES / 25, FRAMES / 10, []),  # MJPEG has no clock, so FFmpeg makes one up
        (FRAMES / 25, FRAMES * 1.5, []),
        (FRAMES * 0, FRAMES / 30, []),
        (FRAMES / 30 - 3600 * (FRAMES >= 100), FRAMES / 30, []),
        # Suspended from frame 100 until frame 190 is due
        (FRAMES / 30, np.maximum(FRAMES / 30, (FRAMES >= 100) * 6.31), range(100, 182)),
    ],
)
def test_only_frames_that_queued_up_are_skipped(monkeypatch, stamps, arrivals, skipped):
    backlog, clock = Backlog(), iter(arrivals + 1000)
    monkeypatch.setattr("livetrack.capture.backlog.time", Mock(perf_counter=clock.__next__))
    assert [number for number in FRAMES if backlog.holds(stamps[number])] == list(skipped)


def test_a_long_gap_is_not_waited_out_and_lateness_is_not_made_up_in_a_rush():
    pace = Pace()
    assert pace.wait_for(7) == 0
    assert pace.wait_for(9) == pytest.approx(2, abs=0.5)
    assert pace.wait_for(3609) == 0
    time.sleep(0.3)
    assert pace.wait_for(3609.1) == 0
    assert pace.wait_for(3609.2) > 0
