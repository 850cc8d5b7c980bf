"""Videos and pictures as people really have them, and arrays as programs really pass them."""

import json
import os
import shutil
import struct
import subprocess
import zlib

import cv2
import numpy as np
import pytest

import livetrack
from livetrack.capture.clock import rising
from tests.support import command, converted, needs, needs_data, shape_of
from tools import data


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
        ("raw.h264", ""),
        ("b-frames.avi", "-c:v libx264"),
        ("wide pixels.mp4", "-vf scale=480:480,setsar=4/3"),
        ("narrow pixels.mkv", "-vf scale=720:480,setsar=8/9"),
        ("latin-1 title.mkv", "-metadata title=caf\udce9"),
    ],
)
def test_another_encoding_gives_the_same_face_and_times(video, tmp_path, name, options, caplog):
    face, times = last_face_and_times(converted(video, tmp_path / name, options))
    assert np.abs(face - last_face_and_times(video)[0]).mean() < 1
    np.testing.assert_allclose(times, np.arange(45) / 30, atol=1e-3)
    assert not caplog.records


@needs("ffmpeg")
@pytest.mark.parametrize(
    ("stored", "turn"),
    [
        ("transpose=cclock", (0, 1, -1, 0)),
        ("transpose=clock", (0, -1, 1, 0)),
        ("hflip,vflip", (-1, 0, 0, -1)),
        ("hflip", (-1, 0, 0, 1)),
        ("transpose=cclock_flip", (0, 1, 1, 0)),
    ],
)
def test_a_phones_rotation_tag_is_obeyed(video, tmp_path, stored, turn):
    sideways = converted(video, tmp_path / "sideways.mp4", f"-vf {stored}")
    contents = bytearray(sideways.read_bytes())
    matrix = contents.rindex(b"tkhd") + 44
    contents[matrix : matrix + 20] = struct.pack(">2i4x2i", *(each << 16 for each in turn))
    sideways.write_bytes(contents)
    assert np.abs(last_face_and_times(sideways)[0] - last_face_and_times(video)[0]).mean() < 1


@needs("ffmpeg")
def test_a_variable_frame_rate_keeps_its_true_times(video, tmp_path):
    options = "-vf select=lt(n\\,10)+not(mod(n\\,4)) -fps_mode vfr"
    times = last_face_and_times(converted(video, tmp_path / "vfr.mp4", options))[1]
    np.testing.assert_allclose(times, np.r_[:10, 12:45:4] / 30, atol=1e-3)


@needs("ffmpeg")
@pytest.mark.parametrize("name", ["cut.mp4", "cut.mkv", "cut.avi", "cut.wmv", "cut.flv"])
def test_a_cut_off_video_gives_what_it_holds_and_says_so(video, tmp_path, name, caplog):
    path = converted(video, tmp_path / name, "-g 5 -q:v 4 -movflags +faststart")
    assert (len(list(livetrack.frames(path))), caplog.records) == (45, [])
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    done = command("track", path, "--out", tmp_path / "out.jsonl")
    assert (done.returncode, f"{name} ended early" in done.stderr) == (0, True)
    assert 10 < len((tmp_path / "out.jsonl").read_text().splitlines()) < 40


@needs("ffmpeg")
def test_an_mp4_that_lost_its_index_says_so(video, tmp_path):
    whole = converted(video, tmp_path / "whole.mp4", "-c copy")
    (tmp_path / "cut.mp4").write_bytes(whole.read_bytes()[:20000])
    with pytest.raises(livetrack.SourceError, match="cut off before its index"):
        next(livetrack.frames(tmp_path / "cut.mp4"))


@needs_data
def test_no_whole_clip_is_taken_for_a_cut_one(caplog):
    for path in data.CLIPS.iterdir():
        assert sum(1 for _ in livetrack.frames(path)) > 40
    assert not caplog.records


@needs_data
def test_a_damaged_video_gives_every_frame_that_is_left_and_says_so(tmp_path, caplog):
    contents = bytearray((data.CLIPS / "mouth-open.mp4").read_bytes())
    contents[60_000:64_096] = bytes(4096)
    (tmp_path / "zeros.mp4").write_bytes(contents)
    times = [t for _, t in livetrack.frames(tmp_path / "zeros.mp4")]
    assert (len(times), times[-1]) == (213, pytest.approx(215 / 30))
    assert caplog.messages == [
        f"{tmp_path / 'zeros.mp4'} is damaged from 2.10 s: some frames are lost or spoilt"
    ]


@needs("ffmpeg")
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mkv", "-c:v libx264 -g 10"),
        ("a.flv", "-c:v libx264 -g 10"),
        ("a.ts", "-c:v libx264 -g 10"),
        ("a.avi", "-c:v mjpeg"),
        ("a.wmv", "-g 10"),
        ("hevc.mp4", "-c:v libx265 -preset ultrafast -x265-params log-level=0"),
        ("fragments.mp4", "-g 10 -movflags frag_keyframe+empty_moov"),
        ("large.mp4", "-s 1280x960 -preset veryfast -movflags +faststart"),
    ],
)
def test_damage_in_any_container_is_named_and_costs_no_more_than_it_must(
    video, tmp_path, name, options, caplog
):
    path = converted(video, tmp_path / name, options)
    assert (len(list(livetrack.frames(path))), caplog.messages) == (45, [])
    contents = bytearray(path.read_bytes())
    start, length = len(contents) * 6 // 10, len(contents) // 6
    contents[start:] = b"" if "large" in name else bytes(length) + contents[start + length :]
    path.write_bytes(contents)
    words = "ffprobe -v quiet -count_frames -show_entries stream=nb_read_frames -of csv=p=0"
    decodable = int(subprocess.check_output([*words.split(), path]).split()[0].strip(b","))
    assert decodable <= len(list(livetrack.frames(path))) < 45
    assert "damaged" in caplog.text


@pytest.mark.parametrize(
    ("stamps", "times"),
    [
        ([0, 1, 2, 500, 4, 5], [0, 1, 2, 3, 4, 5]),
        ([0, 1, 500, 501, 502], [0, 1, 500, 501, 502]),
        ([0, 1, 2, 3, 0, 2], [0, 1, 2, 3, 4, 6]),
        ([0, 1, 1 + 1e-12, None, 4], [0, 1, 2, 3, 4]),
        ([0, 500], [0, 500]),
    ],
)
def test_a_wrong_stamp_moves_no_other_frame(stamps, times):
    assert list(rising(enumerate(stamps), 1)) == list(enumerate(times))


def test_times_that_hardly_differ_are_tracked(demo_frames):
    tracker = livetrack.Tracker()
    for frame, t in zip(demo_frames, [0.2, 0.3, 0.1 + 0.2, 0.4, 0.5], strict=False):
        assert tracker.update(frame, t).faces[0].id == 1


def test_a_pipe_is_refused_at_once(tmp_path):
    os.mkfifo(tmp_path / "pipe.ts")
    with pytest.raises(livetrack.SourceError, match="is a pipe"):
        livetrack.frames(tmp_path / "pipe.ts")


@needs("ffmpeg")
def test_a_picture_that_pauses_while_the_sound_goes_on_is_read_whole(video, tmp_path, caplog):
    options = "-f lavfi -i sine=d=125:r=8000 -vf setpts=PTS+gte(N\\,20)*120/TB -fps_mode vfr"
    times = [t for _, t in livetrack.frames(converted(video, tmp_path / "pause.mp4", options))]
    np.testing.assert_allclose(times, np.r_[:20, 3620:3645] / 30, atol=1e-3)
    assert not caplog.records


def joined(video, path, *options):
    parts = [converted(video, path.with_stem(f"{n}"), each) for n, each in enumerate(options)]
    path.write_bytes(b"".join(part.read_bytes() for part in parts))
    return path


@needs("ffmpeg")
def test_a_video_that_changes_size_and_restarts_its_clock_is_read_at_its_true_size(video, tmp_path):
    path = joined(video, tmp_path / "both.ts", "-c:v libx264", "-c:v libx264 -vf crop=400:480")
    frames, times = zip(*livetrack.frames(path), strict=True)
    assert [frame.shape[1] for frame in frames] == [640] * 45 + [400] * 45
    np.testing.assert_allclose(times, np.arange(90) / 30, atol=1e-3)
    wide, narrow = (shape_of(livetrack.detect(frames[n])[0]) for n in (44, 89))
    assert np.abs(wide - 120 - narrow).mean() < 1


@needs("ffmpeg")
def test_the_pixels_shape_changes_in_the_same_frame_as_the_size(video, tmp_path):
    halved = "-c:v libx264 -vf scale=320:480,setsar=2"
    path = joined(video, tmp_path / "both.ts", "-c:v libx264", halved)
    assert {frame.shape for frame, _ in livetrack.frames(path)} == {(480, 640, 3)}


@needs("ffmpeg")
def test_run_and_replay_go_on_past_a_jump_of_an_hour(video, tmp_path, endpoint):
    path = joined(video, tmp_path / "jump.ts", "-t 0.5", "-t 0.5 -output_ts_offset 3600")
    done = command("run", path, "--bind", endpoint, "--record", tmp_path / "run.jsonl")
    last = json.loads((tmp_path / "run.jsonl").read_text().splitlines()[-2])
    assert (done.returncode, last["frame"], last["t"]) == (0, 29, pytest.approx(3600.45, abs=0.1))
    assert command("replay", tmp_path / "run.jsonl", "--bind", endpoint).returncode == 0


@needs("ffmpeg")
def test_sound_with_a_cover_is_not_a_video(video, tmp_path):
    options = "-f lavfi -i sine=d=1 -map 0 -map 1 -frames:v 1 -c:v png -disposition:v attached_pic"
    with pytest.raises(livetrack.SourceError, match="is not a video"):
        next(livetrack.frames(converted(video, tmp_path / "song.m4a", options)))


def test_each_file_of_a_folder_is_tracked_or_named(portrait, tmp_path):
    for name in ("0.avif", "1.jpg", "3.gif", "5.png"):
        cv2.imwrite(str(tmp_path / name), portrait)
    shutil.move(tmp_path / "1.jpg", tmp_path / "1.jfif")
    for name in ("2.jpg", "4.heic", "6.cr2"):
        (tmp_path / name).write_bytes(b"" if name == "2.jpg" else b"\0\0\0\x18ftypheic")
    done = command("track", ".", "--out", "out.jsonl", cwd=tmp_path)
    lines = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert {line["frame"]: len(line["faces"]) for line in lines} == {0: 1, 1: 1, 3: 1, 5: 1}
    for note in ("2.jpg is empty", "4.heic is in HEIC format", "as not pictures: .cr2 (1)\n"):
        assert done.stderr.count(note) == 1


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
