import shutil
import subprocess
import sys
import time
from functools import lru_cache
from itertools import islice

import cv2
import numpy as np
import pytest

import livetrack
from livetrack.outputs.video import video_writer
from livetrack.shape import ibug
from livetrack.shape.similarity import Similarity, as_complex
from tools import data

needs_data = pytest.mark.skipif(not data.CLIPS.is_dir(), reason=f"needs the data in {data.DATA}")


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program} on PATH")


def command(*words, **options):
    words = [sys.executable, "-m", "livetrack", *map(str, words)]
    return subprocess.run(words, capture_output=True, text=True, timeout=120, **options)


def write_video(path, frames):
    with video_writer(path, 30) as write:
        for frame in frames:
            write(frame)
    return path


def converted(video, path, options):
    words = ["ffmpeg", "-v", "error", "-i", video, *options.split(), f"file:{path}"]
    subprocess.run(list(map(str, words)), check=True)
    return path


def first(results, wanted, seconds=40):
    """The first result that `wanted` accepts."""
    deadline = time.perf_counter() + seconds
    for result in results:
        if wanted(result):
            return result
        if time.perf_counter() > deadline:
            break
    pytest.fail("the result that was waited for never came")


@lru_cache(maxsize=3)
def clip(name, count=None):
    return [frame for frame, _ in islice(livetrack.frames(data.CLIPS / name), count)]


def follow(frames, **options):
    """Each frame's faces, at 30 fps."""
    tracker = livetrack.Tracker(**options)
    return [tracker.update(frame, number / 30).faces for number, frame in enumerate(frames)]


def ids(tracked):
    return [tuple(face.id for face in faces) for faces in tracked]


def shape_of(face):
    return as_complex(face.landmarks)


def shapes(tracked):
    assert all(tracked), f"no face in frames {[n for n, faces in enumerate(tracked) if not faces]}"
    return np.array([shape_of(faces[0]) for faces in tracked])


def inner_error(found, truth):
    return 100 * np.abs(found - truth)[..., ibug.INNER].mean(axis=-1) / data.eye_distance(truth)


def placing(shape, eyes, at=320 + 240j, roll=0):
    """The transform that puts a face there, with that many pixels between its eye corners."""
    linear = eyes / data.eye_distance(shape) * np.exp(1j * np.radians(roll))
    return Similarity(linear, at - linear * shape.mean())


def moved(frame, move, size=(640, 480)):
    if abs(move.linear) < 0.6:
        frame = cv2.GaussianBlur(frame, (0, 0), 0.4 / abs(move.linear))
    return cv2.warpAffine(frame, move.matrix(), size, borderMode=cv2.BORDER_REPLICATE)


def pasted(scene, frame, shape, eyes, at):
    """`scene` with the head that `shape` marks in `frame` put in front of it."""
    head = moved(frame, placing(shape, eyes, at), scene.shape[1::-1])
    mask = np.zeros(scene.shape[:2], np.uint8)
    cv2.ellipse(mask, ((at.real, at.imag - 0.15 * eyes), (2.0 * eyes, 2.7 * eyes), 0), 1, -1)
    return np.where(mask[..., None], head, scene)


SPOILERS = {
    "empty": lambda array: np.zeros(0),
    "text": lambda array: np.full(array.shape, "x"),
    "zero": np.zeros_like,
    "nan": lambda array: np.full(array.shape, np.nan),
    "short": lambda array: np.atleast_1d(array)[:-1],
    "deep": lambda array: array[None],
    "huge": lambda array: np.full_like(array, {"B": 255, "e": 6e4}.get(array.dtype.char, 10**9)),
    "negative": lambda array: np.full(array.shape, -1),
}


def spoilt_copies(file, folder, keys=None):
    arrays = dict(np.load(file))
    for key in keys or arrays:
        for name, spoil in SPOILERS.items():
            path = folder / f"{key}-{name}.npz"
            np.savez(path, **arrays | {key: spoil(arrays[key])})
            yield path
            path.unlink()
