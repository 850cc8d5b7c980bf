"""`livetrack calibrate`."""

from contextlib import closing
from pathlib import Path

import click

import livetrack
from livetrack.cli import options
from livetrack.errors import ProfileError


@click.command()
@click.argument("source", default="0")
@click.option("--out", required=True, type=click.Path(path_type=Path), help="The profile to write.")
@options.overwrite
@options.rotate
@options.mirror
@options.model
def calibrate(
    source: str, out: Path, overwrite: bool, rotate: int, mirror: bool, model: Path | None
) -> None:
    """Learn one person's face at rest and their widest movements, for `--profile`.

    At a camera (the first by default) it asks for each movement in turn. A clip must begin with two
    seconds of rest, and may then show the movements in any order.
    """
    from livetrack.archive import check_writable
    from livetrack.behaviour.calibration import Calibration
    from livetrack.behaviour.profile import write_profile
    from livetrack.capture.reader import find_source

    found, tracker = find_source(source), livetrack.Tracker(model)
    if not tracker.model.is_face:
        raise ProfileError(f"a profile is of a face, and this model tracks a {tracker.model.name}")
    options.check_output(out, list(filter(None, (found.path, model))), overwrite)
    check_writable(out)
    calibration, said = Calibration(found.live), ""
    with closing(livetrack.frames(source, rotate, mirror)) as frames:
        for image, t in frames:
            if calibration.watch(tracker.update(image, t), tracker.people):
                break
            if found.live and calibration.prompt != said:
                click.echo(said := calibration.prompt, err=True)
    profile = calibration.profile()
    write_profile(out, profile)
    click.echo(f"wrote {out}, with the range of: {', '.join(profile.learned())}", err=True)
