"""`livetrack calibrate`."""

from contextlib import closing
from pathlib import Path

import click

import livetrack
from livetrack.cli import options
from livetrack.errors import ProfileError

_PATIENCE = 20.0  # seconds to wait for a face at the camera
_SETTLING = 2.0  # seconds for the person to read the first prompt
_LONGEST = 120.0  # seconds of a clip that are read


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
    import numpy as np

    from livetrack.archive import check_writable
    from livetrack.behaviour.calibration import profile_of, prompt_at
    from livetrack.behaviour.profile import write_profile
    from livetrack.capture.reader import find_source
    from livetrack.detector.expression import AXES

    found, tracker = find_source(source), livetrack.Tracker(model)
    if not tracker.model.is_face:
        raise ProfileError(f"a profile is of a face, and this model tracks a {tracker.model.name}")
    options.check_output(out, list(filter(None, (found.path, model))), overwrite)
    check_writable(out)
    times: list[float] = []
    readings, said, began, person = [], "", None, None
    with closing(livetrack.frames(source, rotate, mirror)) as frames:
        for image, t in frames:
            faces, began = tracker.update(image, t).faces, t if began is None else began
            if faces and person is None:
                person, began = faces[0].id, t + _SETTLING * found.live
            if faces and faces[0].id != person:
                raise ProfileError("the face was lost, or another took its place; keep it in view")
            prompt = prompt_at(t - began) if person else "Face the camera."
            if found.live and prompt not in (None, said):
                click.echo(said := prompt or "", err=True)
            if (found.live and not prompt) or t - began > (_LONGEST if person else _PATIENCE):
                break
            if faces and t >= began and None not in faces[0].signals.values():
                times.append(t)
                readings.append(tracker.people[0].readings)
    if not times:
        raise ProfileError("no face was in full view")
    profile = profile_of(np.array(times), np.array(readings))
    write_profile(out, profile)
    moved = np.isfinite([profile.up, profile.down]).any(axis=0)
    click.echo(f"wrote {out}, with the range of: {', '.join(np.array(AXES)[moved])}", err=True)
