"""`livetrack analyze`."""

from contextlib import ExitStack
from pathlib import Path

import click

from livetrack.cli import options
from livetrack.cli.clips import open_file
from livetrack.cli.status import progress
from livetrack.limits import MAX_FACES


@click.command()
@click.argument("clip")
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    help="The folder to write.  [default: CLIP-analysis, or CLIP-faceID-analysis]",
)
@click.option(
    "--boxes",
    is_flag=True,
    help="Start from a box round the face, as the paper does, not from landmarks.",
)
@click.option(
    "--method",
    type=click.Choice(["arca", "sfa", "orthogonal-sfa"]),
    default="arca",
    show_default=True,
    help="How to find each region's components.",
)
@click.option(
    "--face",
    type=click.IntRange(1),
    metavar="ID",
    help="Whom to analyse, by the id drawn in `track`'s .mp4. A .csv's face_id is 1 less.",
)
@click.option(
    "--max-faces",
    type=click.IntRange(1, MAX_FACES),
    help="With --face: the --max-faces that `track` was given, if that left some faces out.",
)
@options.min_face
@options.overwrite
@options.rotate
@options.mirror
@options.model
def analyze(
    clip: str,
    out: Path | None,
    boxes: bool,
    method: str,
    face: int | None,
    max_faces: int | None,
    min_face: float | None,
    overwrite: bool,
    rotate: int,
    mirror: bool,
    model: Path | None,
) -> None:
    """Report the slow features and phases of CLIP, by autoregressive component analysis."""
    from livetrack.analysis import outputs
    from livetrack.analysis.clip import read_clip
    from livetrack.analysis.components import components_of
    from livetrack.analysis.report import report
    from livetrack.analysis.subject import Subject
    from livetrack.archive import make_folder

    if max_faces and not face:
        raise click.UsageError("analyze fits one person at a time: choose with --face ID")
    file = open_file(clip, rotate, mirror)
    whose = f"-face{face}" if face else ""
    folder = out or Path(f"{Path(file.source.name).stem}{whose}-analysis")
    page, table, arrays = (
        folder / name for name in ("report.html", "features.csv", "analysis.npz")
    )
    for path in (page, table, arrays):
        options.check_output(path, [file.path], overwrite)
    with ExitStack() as bars:
        fitted = read_clip(
            file.source.name,
            file.frames("tracking"),
            model,
            from_boxes=boxes,
            aligning=lambda steps: bars.enter_context(progress(None, "aligning", steps)).update,
            subject=Subject(face, max_faces, min_face),
        )
    regions = {name: components_of(fitted, name, method) for name in fitted.regions.by_name}
    make_folder(folder)
    outputs.write_features(table, fitted, regions)
    outputs.write_arrays(arrays, fitted, regions)
    outputs.write_text(page, report(fitted, regions, method))
    click.echo(f"wrote {page}, {table.name} and {arrays.name}", err=True)
