"""Videos and playlists over HTTP are played at their own pace, once."""

import json
import time
from contextlib import closing

import numpy as np
import pytest

import livetrack
from livetrack.capture.reader import find_source
from tests.mock_cameras import self_signed, web_server
from tests.support import command, converted, needs
from tools import rig

pytestmark = needs("ffmpeg")
HLS = f"{rig.H264} -f hls -hls_time 0.5 -hls_list_size 0"


def timed(source):
    """Each frame's own time, and when it came."""
    with closing(source.read()) as frames:
        return np.array([(t, time.perf_counter()) for _, t in frames]).T


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("index first.mp4", "-c copy -movflags +faststart"),
        ("index last.mp4", "-c copy"),
        ("clip.mkv", "-c copy"),
        ("clip.ts", "-c copy"),
        ("clip.m3u8", HLS),
    ],
)
def test_a_file_is_played_at_its_pace_and_ends(video, tmp_path, name, options):
    converted(video, tmp_path / name, options)
    with web_server(tmp_path) as server:
        times, arrivals = timed(find_source(f"http://{server.place}/{name.replace(' ', '%20')}"))
    np.testing.assert_allclose(times - times[0], np.arange(45) / 30, atol=1e-3)
    assert (arrivals >= times).all()


@needs("openssl")
def test_a_playlists_segments_are_trusted_as_it_is(video, tmp_path):
    converted(video, tmp_path / "clip.m3u8", HLS)
    with web_server(tmp_path, certificate=self_signed(tmp_path / "key.pem")) as server:
        address = f"https://{server.place}/clip.m3u8"
        with pytest.raises(livetrack.SourceError, match="certificate") as refusal:
            timed(find_source(address))
        assert len(timed(find_source(address + str(refusal.value).split()[-1]))[0]) == 45


def test_a_download_that_breaks_goes_on_where_it_stopped(video, tmp_path, endpoint):
    with web_server(video.parent, cut=video.stat().st_size * 8 // 10) as server:
        address = f"http://{server.place}/{video.name}"
        done = command("run", address, "--bind", endpoint, "--record", tmp_path / "run.jsonl")
    *_, last, ended = map(json.loads, (tmp_path / "run.jsonl").read_text().splitlines())
    assert (done.returncode, last["frame"], ended["status"]) == (0, 44, "ended")
    assert "stopped sending frames" in done.stderr


def test_live_hls_gives_each_frame_once_at_its_pace(video, tmp_path, spawn, endpoint):
    playlist = tmp_path / "live.m3u8"
    spawn("ffmpeg", "-v", "error", "-re", "-stream_loop", 2, "-i", video, *HLS.split(), playlist)
    while not playlist.exists():
        time.sleep(0.02)
    with web_server(tmp_path) as server:
        source = find_source(f"http://{server.place}/live.m3u8")
        assert "ENDLIST" not in playlist.read_text()
        shown = []
        with pytest.raises(livetrack.SourceError, match="stopped sending"):
            shown.extend((t, time.perf_counter()) for _, t in source.read())
        assert list(source.read()) == []  # the playlist has ended, and so does the source
    times, arrivals = np.transpose(shown)
    assert len(times) >= 105  # it joins three segments from the end
    np.testing.assert_allclose(np.diff(times), 1 / 30, atol=1e-3)
    assert np.median(np.diff(arrivals)) > 0.025


def test_a_snapshot_is_a_camera_and_not_a_file(video, tmp_path):
    converted(video, tmp_path / "snapshot.jpg", "-frames:v 1")
    with (
        web_server(tmp_path) as server,
        closing(livetrack.frames(f"http://{server.place}/snapshot.jpg")) as frames,
    ):
        assert [next(frames)[0].shape for _ in range(3)] == [(480, 640, 3)] * 3
