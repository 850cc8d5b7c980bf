"""How the commands that read whole clips and folders grow with their input."""

import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from tools import data
from tools.benchmark.common import Row
from tools.benchmark.processes import ours, watched


def _tenfold(clip: Path) -> Path:
    looped = data.BUILD / f"tenfold-{clip.name}"
    words = ["ffmpeg", "-v", "error", "-y", "-stream_loop", "9", "-i", clip, "-an", "-c", "copy"]
    subprocess.run([*map(str, words), str(looped)], check=True)
    return looped


def _growth(name: str, once: list, tenfold: list) -> Iterator[Row]:
    seconds, _ = watched(ours(*once, "--overwrite"))
    yield Row(f"{name}: s", seconds)
    more, samples = watched(ours(*tenfold, "--overwrite"))
    yield Row("ten times that: s", more, at_most=12 * seconds)
    yield Row("ten times that: peak MB", max(samples), at_most=2000)


def analyze() -> Iterator[Row]:
    clip, out = data.CLIPS / "talking.mp4", ["--out", data.BUILD / "analysis"]
    yield from _growth(
        "analyze talking.mp4", ["analyze", clip, *out], ["analyze", _tenfold(clip), *out]
    )


def sync() -> Iterator[Row]:
    clips, out = (
        [data.CLIPS / "lips.mp4", data.CLIPS / "mouth-open.mp4"],
        ["--out", data.BUILD / "sync"],
    )
    once, tenfold = ["sync", *clips, *out], ["sync", *map(_tenfold, clips), *out]
    yield from _growth("sync lips.mp4 and mouth-open.mp4", once, tenfold)


def train() -> Iterator[Row]:
    commands = []
    for count in (30, 300):
        folder = data.BUILD / f"faces-{count}"
        folder.mkdir(parents=True, exist_ok=True)
        for picture in data.pictures("300w/train")[::6][:count]:
            shutil.copy(picture, folder)
            shutil.copy(picture.with_suffix(".pts"), folder)
        commands.append(["train", folder, "--keep-odd", "--out", folder.with_suffix(".npz")])
    yield from _growth("train on 30 faces", *commands)
