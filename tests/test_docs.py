"""The docs' `livetrack` commands and Python snippets run, and every link leads somewhere."""

import re
import shlex
import shutil
import signal
from contextlib import closing
from itertools import islice

import cv2
import pytest

import livetrack
from tests.kites import kites
from tests.support import command, first, needs, needs_data, write_video
from tools import api_reference, data, rig

PAGES = [data.ROOT / "README.md", *sorted((data.ROOT / "docs").glob("*.md"))]
SENDERS = "osc|opentrack|websocket|vmc|ifacialmocap|livelink|openseeface"
CAMERAS = ("0", "rtsp://me@camera/stream")


def commands_in(page):
    blocks = "".join(re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
    lines = re.findall(r"(?:^ *|bin/)livetrack (.*)", blocks, re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


@pytest.fixture(scope="module")
def samples(tmp_path_factory, demo_frames):
    folder = tmp_path_factory.mktemp("samples")
    write_video(folder / "clip.mp4", demo_frames[:130])
    write_video(folder / "other.mp4", demo_frames[:130:2])
    write_video(folder / "me.mp4", [demo_frames[0]] * 70 + demo_frames[:200])
    cv2.imwrite(str(folder / "face.png"), demo_frames[0])
    data.write_annotated(folder / "pictures", kites(8, seed=0))
    return folder


def on_loopback(words, camera, endpoint):
    """A real stream stands in for each camera, and free ports for the usual ones."""
    words = [camera.address() if word in CAMERAS else word for word in words]
    line = re.sub(r" --(size|fps|bind) \S+", "", shlex.join(words))
    line = re.sub(rf" --({SENDERS})(?= |$)", lambda m: f"{m[0]} {rig.free_port()}", line)
    words = shlex.split(line.replace(" --view", f" --view-at {rig.free_port()}"))
    more = {"run": ["--bind", endpoint], "replay": ["--bind", endpoint], "listen": [endpoint]}
    return words + more.get(words[0], [])


@needs_data
@needs("mediamtx")
@needs("ffmpeg")
@pytest.mark.parametrize("page", [*filter(commands_in, PAGES)], ids=lambda page: page.name)
def test_its_commands_run(page, samples, tmp_path, spawn, monkeypatch):
    ports = f"MulticastPort = {rig.free_port()}\nBasePort = {rig.free_port()}"
    (tmp_path / "lsl_api.cfg").write_text(f"[ports]\n{ports}\n")
    monkeypatch.setenv("LSLAPICFG", str(tmp_path / "lsl_api.cfg"))
    folder = shutil.copytree(samples, tmp_path / "work")
    with rig.Camera(tmp_path) as camera:
        camera.switch_on()
        for written in commands_in(page):
            endpoint = f"tcp://127.0.0.1:{rig.free_port()}"
            words = on_loopback(written, camera, endpoint)
            if words[0] == "listen":
                spawn("livetrack", "run", "demo", "--bind", endpoint)
            if words[0] != "run":
                done = command(*words, cwd=folder)
                assert done.returncode == 0, (written, done.stderr)
                continue
            key = folder / "secrets" / "wall.key" if "--keys" in words else None
            results = livetrack.subscribe(endpoint, timeout=30, key=key)
            run = spawn("livetrack", *words, cwd=folder)
            first(results, lambda result: (result.frame or 0) > 5)
            run.send_signal(signal.SIGINT)
            assert run.wait(10) == 0, (written, run.stderr.read())


def snippets_in(page):
    """The API reference's are signatures."""
    blocks = re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    return [] if page == api_reference.PAGE else blocks


@pytest.mark.parametrize("page", [*filter(snippets_in, PAGES)], ids=lambda page: page.name)
def test_its_python_runs(page, samples, tmp_path, spawn, endpoint, monkeypatch):
    """Each snippet alone. A subscription hears the demo on a free port, for 20 faces."""

    def subscribe(*_, real=livetrack.subscribe, **options):
        spawned = spawn("livetrack", "run", "demo", "--bind", endpoint)
        with closing(real(endpoint, **options | {"timeout": 30})) as results:
            yield from islice((result for result in results if result.faces), 20)
        spawned.kill()
        spawned.wait()

    monkeypatch.setattr(livetrack, "subscribe", subscribe)
    monkeypatch.chdir(shutil.copytree(samples, tmp_path / "work"))
    for snippet in snippets_in(page):
        exec(compile(snippet, page.name, "exec"), {"__name__": "__main__"})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^#)]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]


def test_the_api_reference_is_that_of_the_docstrings():
    assert api_reference.PAGE.read_text("utf-8") == api_reference.reference()
