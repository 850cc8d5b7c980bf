"""Videos and pictures as people really have them, and arrays as programs really pass them."""

import struct
import subprocess
import zlib

import cv2
import numpy as np
import pytest

import livetrack
from livetrack.capture.container import is_cut_off
from tests.support import command, needs, needs_data, shape_of
from tools import data


def converted(video, path, options):
    words = ["ffmpeg", "-v", "error", "-i", video, *options.split(), f"file:{path}"]
    subprocess.run(list(map(str, words)), check=True)
    return path


def last_face_and_times(path):
    tracker = livetrack.Tracker()
    results = [tracker.update(frame, t) for frame, t in livetrack.frames(path)]
    return shape_of(results[-1].faces[0]), [result.t for result in results]


@needs("ffmpeg")
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("ten bit.mp4", "-pix_fmt yuv420p10le"),
        ("grey%03d.mkv", "-pix_fmt gray -c:v ffv1"),
        ("odd:size.mkv", "-vf format=yuv444p,crop=637:479:0:0"),
        ("late start é.ts", "-c:v libx264"),
        ("clip.webm", "-deadline realtime -cpu-used 8"),
        ("clip.avi", "-q:v 2"),
    ],
)
def test_another_encoding_gives_the_same_face_and_times(video, tmp_path, name, options, caplog):
    face, times = last_face_and_times(converted(video, tmp_path / name, options))
    assert np.abs(face - last_face_and_times(video)[0]).mean() < 1
    np.testing.assert_allclose(times, np.arange(45) / 30, atol=1e-3)
    assert not caplog.records


@needs("ffmpeg")
def test_a_phones_rotation_tag_is_obeyed(video, tmp_path):
    sideways = converted(video, tmp_path / "sideways.mp4", "-vf transpose=cclock")
    contents = bytearray(sideways.read_bytes())
    matrix = contents.rindex(b"tkhd") + 44
    contents[matrix : matrix + 20] = struct.pack(">5i", 0, 1 << 16, 0, -1 << 16, 0)
    sideways.write_bytes(contents)
    assert np.abs(last_face_and_times(sideways)[0] - last_face_and_times(video)[0]).mean() < 1


@needs("ffmpeg")
def test_a_variable_frame_rate_keeps_its_true_times(video, tmp_path):
    options = "-vf select=lt(n\\,10)+not(mod(n\\,4)) -fps_mode vfr"
    times = last_face_and_times(converted(video, tmp_path / "vfr.mp4", options))[1]
    np.testing.assert_allclose(times, np.r_[:10, 12:45:4] / 30, atol=1e-3)


@needs("ffmpeg")
@pytest.mark.parametrize("name", ["cut.mp4", "cut.mkv", "cut.avi", "cut.wmv"])
def test_a_cut_off_video_gives_what_it_holds_and_says_so(video, tmp_path, name):
    path = converted(video, tmp_path / name, "-g 5 -q:v 4 -movflags +faststart")
    assert not is_cut_off(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    done = command("track", path, "--out", tmp_path / "out.jsonl")
    assert (done.returncode, f"{name} ended early" in done.stderr) == (0, True)
    assert 10 < len((tmp_path / "out.jsonl").read_text().splitlines()) < 40


def test_an_mp4_that_lost_its_index_says_so(video, tmp_path):
    (tmp_path / "cut.mp4").write_bytes(video.read_bytes()[:20000])
    with pytest.raises(livetrack.SourceError, match="cut off before its index"):
        next(livetrack.frames(tmp_path / "cut.mp4"))


@needs_data
def test_no_whole_clip_is_taken_for_a_cut_one():
    assert [path.name for path in data.CLIPS.iterdir() if is_cut_off(path)] == []


def test_sixteen_bit_and_alpha_pictures_read_as_plain_ones(portrait, tmp_path):
    cv2.imwrite(str(tmp_path / "1.png"), portrait.astype(np.uint16) * 257)
    cv2.imwrite(str(tmp_path / "2.png"), cv2.cvtColor(portrait, cv2.COLOR_BGR2BGRA))
    cv2.imwrite(str(tmp_path / "10.tif"), portrait.astype(np.uint16) * 257)
    np.testing.assert_array_equal(
        [frame for frame, _ in livetrack.frames(tmp_path)], [portrait] * 3
    )


def test_a_picture_or_frame_past_the_limit_is_refused(tmp_path):
    png = bytearray(cv2.imencode(".png", np.zeros((8, 8), np.uint8))[1])
    png[16:24] = struct.pack(">II", 20000, 20000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    (tmp_path / "huge.png").write_bytes(png)
    done = command("detect", tmp_path / "huge.png")
    assert (done.returncode, "limit of 120 million pixels" in done.stderr) == (1, True)
    with pytest.raises(ValueError, match="limit of 120 million pixels"):
        livetrack.Tracker().update(np.broadcast_to(np.uint8(0), (20000, 20000, 3)))


def test_a_face_in_an_8k_frame_is_tracked(portrait):
    frame = np.zeros((4320, 7680, 3), np.uint8)
    frame[2000:3920, 4000:6560] = cv2.resize(portrait, None, None, 4, 4)
    found = (shape_of(livetrack.Tracker().update(frame).faces[0]) - (4001.5 + 2001.5j)) / 4
    assert np.abs(found - shape_of(livetrack.detect(portrait)[0])).mean() < 1.5


def test_a_model_that_unpacks_past_the_limit_is_refused(tmp_path):
    np.savez_compressed(tmp_path / "bomb.npz", version=1, mean=np.zeros(201_000_000, np.uint8))
    with pytest.raises(livetrack.ModelError, match="limit of 200 MB"):
        livetrack.Tracker(tmp_path / "bomb.npz")
