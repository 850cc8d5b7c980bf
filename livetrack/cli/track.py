"""`livetrack track`."""

import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from livetrack.cli import options
from livetrack.cli.clips import open_file
from livetrack.cli.status import progress
from livetrack.errors import LivetrackError, OutputError
from livetrack.pipeline.settings import Settings

if TYPE_CHECKING:
    from livetrack.pipeline.batch import Job

log = logging.getLogger("livetrack")


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option(
    "--out",
    "patterns",
    required=True,
    multiple=True,
    metavar="OUTPUT",
    help="A .jsonl, .csv, .npz or .mp4 to write; "
    "{name} stands for each FILE's name, without its extension. May be repeated.",
)
@options.overwrite
@options.tracking
def track(
    files: tuple[str, ...], patterns: tuple[str, ...], overwrite: bool, **values: Any
) -> None:
    """Track every frame of each FILE, a video or a folder of pictures, as fast as possible."""
    stopped, settings = options.Stop(), Settings(**values)
    from livetrack.pipeline.batch import Job

    outputs = _outputs(files, patterns, settings, overwrite)
    jobs = [Job(path, outputs[path], settings, overwrite) for path in outputs]
    if len(jobs) > 1:
        from livetrack.cli.pool import in_processes

        succeeded = list(
            progress(in_processes(_track, jobs, stopped), "tracking", len(jobs), "files")
        )
    else:
        with progress(None, "tracking", open_file(files[0]).length) as bar:
            succeeded = [_track(jobs[0], stopped, bar.update)]
    if succeeded.count(True) < len(jobs):
        raise SystemExit(128 + stopped.signal if stopped() else 1)


def _outputs(
    files: tuple[str, ...], patterns: tuple[str, ...], settings: Settings, overwrite: bool
) -> dict[Path, list[Path]]:
    """Each file's outputs, all checked before any work is done."""
    from livetrack.archive import check_writable, make_folder
    from livetrack.outputs.files import check_format

    paths = [Path(name) if os.path.exists(name) else open_file(name).path for name in files]
    inputs = [*paths, *filter(None, (settings.model, settings.gestures, settings.profile))]
    jobs, taken = {}, set()
    for path in dict.fromkeys(paths):
        jobs[path] = [Path(p.replace("{name}", path.absolute().stem)) for p in patterns]
        for pattern, output in zip(patterns, jobs[path], strict=True):
            check_format(output)
            if (key := os.path.normcase(output.resolve())) in taken:
                raise OutputError(f"{output} would be written twice; put {{name}} in --out")
            taken.add(key)
            if "{name}" in pattern:
                make_folder(output.parent)
            options.check_output(output, inputs, overwrite)
            check_writable(output)
    return jobs


def _track(job: "Job", stopped: Callable[[], Any], *advance: Any) -> bool:
    """Whether every output is whole."""
    from livetrack.pipeline.batch import track_file

    if stopped():
        log.info("stopped before %s", job.path)
        return False
    try:
        frames, with_a_face, written, whole = track_file(job, stopped, *advance)
    except LivetrackError as error:
        log.error("%s", error)
        return False
    outcome = "wrote" if whole else "stopped early; wrote"
    for output in written:
        log.info("%s %d frames to %s, %d with a face", outcome, frames, output, with_a_face)
    return whole and written == job.outputs
