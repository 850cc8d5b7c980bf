import subprocess
import sys
from itertools import islice

import pytest

import livetrack
from livetrack.detector.model import load_model
from tests.support import write_video
from tools.rig import free_port

_skipped = []


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail if any test is skipped")


def pytest_runtest_logreport(report):
    if report.skipped:
        _skipped.append(report.nodeid)


def pytest_sessionfinish(session):
    if _skipped and session.config.getoption("--no-skips"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def model():
    return load_model(None)


@pytest.fixture(scope="session")
def demo_frames():
    """One cycle: at rest, a smile at 2.5 s, an open mouth at 5.3 s, raised brows at 7.9 s."""
    return [frame for frame, _ in islice(livetrack.frames("demo"), 300)]


@pytest.fixture(scope="session")
def portrait(demo_frames):
    return demo_frames[0]


@pytest.fixture(scope="session")
def video(demo_frames, tmp_path_factory):
    """45 frames at 30 fps."""
    return write_video(tmp_path_factory.mktemp("video") / "demo.mp4", demo_frames[:45])


@pytest.fixture
def endpoint():
    return f"tcp://127.0.0.1:{free_port()}"


@pytest.fixture
def spawn():
    """Starts processes, and ends them with the test."""
    processes = []

    def start(*words, **options):
        words = [sys.executable, "-m", *words] if words[0] == "livetrack" else words
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        processes.append(
            subprocess.Popen(list(map(str, words)), stdin=subprocess.DEVNULL, **pipes | options)
        )
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.communicate()
