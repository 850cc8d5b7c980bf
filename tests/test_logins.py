"""Addresses, passwords and certificates: who is sent a login, and how often."""

import base64
import re
import traceback
from itertools import accumulate

import numpy as np
import pytest

import livetrack
from livetrack.capture import login
from livetrack.capture.address import Address
from livetrack.capture.connection import Camera
from livetrack.capture.login import login_for
from livetrack.capture.reader import find_source
from livetrack.capture.source import Source
from livetrack.capture.thread import Capture
from livetrack.errors import LoginError
from tests.mock_cameras import BASIC, MD5, SHA256, doorman, self_signed, web_server
from tests.support import command, converted, needs


@pytest.fixture(autouse=True)
def no_login(monkeypatch):
    monkeypatch.setattr(login, "_first_given", {})
    for name in ("USER", "PASSWORD", "CAMERAS"):
        monkeypatch.delenv(f"LIVETRACK_{name}", raising=False)


def refusal(address):
    with pytest.raises(livetrack.SourceError) as caught:
        next(livetrack.frames(address))
    return str(caught.value)


@pytest.mark.parametrize(
    ("text", "name", "url"),
    [
        ("rtsp://cam/1", "rtsp://cam/1", "rtsp://cam/1"),
        ("rtsp://me:hunter2@cam:554/1", "rtsp://cam:554/1", "rtsp://me:hunter2@cam:554/1"),
        ("RTSP://me:hun@t#r%2@cam/1", "rtsp://cam/1", "rtsp://me:hun%40t%23r%252@cam/1"),
        ("rtsp://me:hun%40ter@[::1]/1", "rtsp://[::1]/1", "rtsp://me:hun%40ter@[::1]/1"),
        ("rtsp://me:hun/12@cam/1", "rtsp://cam/1", "rtsp://me:hun%2F12@cam/1"),
        ("rtsp://cam/me%40example.com", "rtsp://cam/me%40example.com", None),
        ("http://cam/v.cgi?pwd=hunter", "http://cam/v.cgi", None),
        ("rtsp://cam/user=me_password=hun_1", "rtsp://cam/user=me_password=***", None),
    ],
)
def test_an_address_is_named_without_its_password(text, name, url):
    assert (Address(text).name, login_for(Address(text)).url) == (name, url or text)


@pytest.mark.parametrize(
    "text",
    [
        "rtsp://host/live/me@example.com",
        "rtsp://host:554/live/me@example.com/1",
        "rtsp://me:hunter2@host/live/me@example.com",
        "rtsp://me:hun/ter@[::1]:554/me@example.com",
        "http://host?user=me@example.com",
        "rtsp://me:12/hun@cam/1",
    ],
)
def test_an_address_that_could_name_two_hosts_is_refused(text):
    assert re.fullmatch(r"cannot tell .*%40", refusal(text))


def test_a_random_password_or_path_never_changes_the_host_or_reaches_the_name():
    rng, accepted = np.random.default_rng(0), 0
    for _ in range(3000):
        password, path = (
            "".join(rng.choice(list("@#%/?:=&+ 7Zé"), rng.integers(1, 9))) for _ in range(2)
        )
        for text in (f"rtsp://me:{password}@cam/live?a=1", f"rtsp://me:{password}@cam/live?{path}"):
            try:
                name = Address(text).name
            except livetrack.SourceError as error:
                assert "cannot tell" in str(error)
                assert {*password} & {*"/?"} or "@" in text.partition("@cam")[2]
            else:
                assert name == "rtsp://cam/live"
                accepted += 1
    assert accepted > 4000


@pytest.mark.parametrize(
    ("address", "listed", "sent"),
    [
        ("rtsp://me@{}/1", "", True),
        ("rtsp://{}/1", "", False),
        ("http://me@{}/1", "", False),
        ("http://{}/1", "", False),
        ("rtsp://{}/1", "rtsp://door, rtsp://{}", True),
        ("http://{}/1", "http://{}", True),
        ("http://{}/1", "https://{}", False),
        ("rtsp://me@{}/1", "rtsp://127.0.0.1:1", False),
    ],
)
def test_the_environments_password_reaches_only_its_own_camera(monkeypatch, address, listed, sent):
    with doorman() as camera:
        monkeypatch.setenv("LIVETRACK_USER", "me")
        monkeypatch.setenv("LIVETRACK_PASSWORD", "right")
        monkeypatch.setenv("LIVETRACK_CAMERAS", listed.format(camera.place))
        cause = refusal(address.format(camera.place))
    assert camera.logins == ["Basic " + base64.b64encode(b"me:right").decode()] * sent
    assert ("wrong path" if sent else f"{camera.place} to LIVETRACK_CAMERAS") in cause


def test_a_password_that_two_cameras_ask_for_goes_to_neither(monkeypatch, endpoint):
    monkeypatch.setenv("LIVETRACK_PASSWORD", "right")
    with doorman() as one, doorman() as other:
        done = command("run", *(f"rtsp://me@{c.place}/" for c in (one, other)), "--bind", endpoint)
    assert (done.returncode, one.logins, other.logins) == (1, [], [])
    assert "list its cameras in LIVETRACK_CAMERAS" in done.stderr


@pytest.mark.parametrize("scheme", ["rtsp", "http"])
@pytest.mark.parametrize("offers", [[BASIC], [SHA256, MD5], [MD5, SHA256], [SHA256], [MD5, BASIC]])
def test_a_try_spends_one_login(scheme, offers):
    with doorman(offers) as camera:
        assert "wrong user name or password" in refusal(f"{scheme}://me:wrong@{camera.place}/")
        assert len(camera.logins) == 1
        assert "wrong path" in refusal(f"{scheme}://me:right@{camera.place}/")
        assert len(camera.logins) == 2


def test_a_slow_refusal_is_waited_for(endpoint):
    with doorman([SHA256, MD5], delay=3) as camera:
        done = command("run", f"rtsp://me:wrong@{camera.place}/", "--bind", endpoint)
    assert (done.returncode, len(camera.logins)) == (1, 1)


def test_a_camera_that_hangs_up_on_a_login_is_not_tried_for_ever(endpoint):
    with doorman([MD5], delay=None) as camera:
        done = command("run", f"rtsp://me:wrong@{camera.place}/", "--bind", endpoint)
    assert (done.returncode, len(camera.logins)) == (1, 2)
    assert "hangs up on the login" in done.stderr


@needs("ffmpeg")
@pytest.mark.parametrize("locked", [0, 2])
def test_a_playlist_whose_segments_refuse_the_login_spends_one(video, tmp_path, locked, capfd):
    converted(video, tmp_path / "a.m3u8", "-g 5 -f hls -hls_time 0.1 -hls_list_size 0")
    with web_server(tmp_path, locked=locked) as server, pytest.raises(LoginError, match="wrong"):
        list(find_source(f"http://me:hunter2@{server.place}/a.m3u8").read())
    assert (len(server.logins), "hunter2" in "".join(capfd.readouterr())) == (1, False)


@needs("ffmpeg")
def test_a_playlists_missing_parts_print_no_password(video, tmp_path, capfd):
    converted(video, tmp_path / "a.m3u8", "-g 5 -f hls -hls_time 0.1 -hls_list_size 0")
    for number in (2, 3, 4):
        (tmp_path / f"a{number}.ts").unlink()
    with web_server(tmp_path) as server:
        assert "wrong path" in refusal(f"http://me:hunter2@{server.place}/gone.m3u8")
        assert len(list(find_source(f"http://me:hunter2@{server.place}/a.m3u8").read())) == 30
    assert "Connection refused" in refusal(f"http://me:hunter2@{server.place}/a.m3u8")
    assert "hunter2" not in "".join(capfd.readouterr())


def test_detect_does_not_print_a_password():
    done = command("detect", "http://me:hunter2@127.0.0.1:1/a.jpg")
    assert (done.returncode, "hunter2" in done.stderr) == (1, False)


def test_after_a_password_change_three_logins_are_spent_in_half_an_hour(monkeypatch):
    def read():
        if not waits:
            yield np.zeros((2, 2, 3), np.uint8), 0.0
        raise LoginError("refused")

    waits, capture = [], Capture(Source("camera", read, live=True))
    monkeypatch.setattr(
        capture._stopping, "wait", lambda seconds: seconds and waits.append(seconds)
    )
    monkeypatch.setattr(capture._stopping, "is_set", lambda: len(waits) > 20)
    with capture:
        list(capture.newest_frames(1))
    tries = np.array([0, *accumulate(waits)])
    assert (tries[3:] - tries[:-3]).min() > 1800
    assert tries[1] < 60


def test_no_traceback_holds_the_password():
    with doorman() as camera:
        address = f"rtsp://me:hunter2@{camera.place}/"
        with pytest.raises(LoginError) as caught:
            next(livetrack.frames(address))
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


@needs("openssl")
@pytest.mark.parametrize("scheme", ["rtsps", "https"])
@pytest.mark.parametrize("more", [(), ("-addext", "subjectAltName=IP:192.0.2.1")])
def test_a_self_signed_camera_gets_no_login_until_it_is_trusted(tmp_path, scheme, more):
    with doorman(certificate=self_signed(tmp_path / "a.pem", *more)) as camera:
        address = f"{scheme}://me:right@{camera.place}/1"
        pin = re.search(r"certificate is not trusted: self.signed.*(#\S+)$", refusal(address))[1]
        assert "is not the one in its address" in refusal(f"{address}#sha256={'0' * 64}")
        assert camera.logins == []
        assert "wrong path" in refusal(address + pin)
        assert len(camera.logins) == 1


@needs("openssl")
def test_a_pinned_camera_that_is_replaced_gets_no_login(tmp_path):
    with doorman(certificate=self_signed(tmp_path / "a.pem")) as server:
        address = f"https://me:right@{server.place}/1"
        camera = Camera(Address(address + refusal(address).split()[-1]))
        with pytest.raises(livetrack.SourceError, match="wrong path"):
            camera.connect()
        server.socket.context.load_cert_chain(self_signed(tmp_path / "b.pem"))
        with pytest.raises(livetrack.SourceError, match="not the one in its address"):
            camera.connect()
    assert len(server.logins) == 1


@needs("openssl")
def test_an_authority_can_be_trusted_for_the_hosts_that_it_names(tmp_path, video, monkeypatch):
    for host, cause in (("127.0.0.1", None), ("192.0.2.1", "mismatch")):
        pem = self_signed(tmp_path / f"{host}.pem", "-addext", f"subjectAltName=IP:{host}")
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
        with web_server(video.parent, certificate=pem) as server:
            address = f"https://{server.place}/{video.name}"
            if cause:
                assert cause in refusal(address)
            else:
                assert next(livetrack.frames(address))[0].shape == (480, 640, 3)
