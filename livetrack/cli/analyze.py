"""`livetrack analyze`."""

from contextlib import ExitStack
from pathlib import Path

import click

from livetrack.cli import options
from livetrack.cli.clips import open_file
from livetrack.cli.status import progress


@click.command()
@click.argument("clip")
@click.option(
    "--out", type=click.Path(path_type=Path), help="The folder to write.  [default: CLIP-analysis]"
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
)
@options.overwrite
@options.rotate
@options.mirror
@options.model
def analyze(
    clip: str,
    out: Path | None,
    boxes: bool,
    method: str,
    overwrite: bool,
    rotate: int,
    mirror: bool,
    model: Path | None,
) -> None:
    """Fit ARCA to the whole of CLIP, and report its slow features and phases."""
    from livetrack.analysis import outputs
    from livetrack.analysis.clip import read_clip
    from livetrack.analysis.components import components_of
    from livetrack.analysis.report import report
    from livetrack.archive import make_folder

    file = open_file(clip, rotate, mirror)
    folder = out or Path(f"{Path(file.source.name).stem}-analysis")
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
        )
    regions = {name: components_of(fitted, name, method) for name in fitted.regions.by_name}
    make_folder(folder)
    outputs.write_features(table, fitted, regions)
    outputs.write_arrays(arrays, fitted, regions)
    outputs.write_text(page, report(fitted, regions, method))
    click.echo(f"wrote {page}, {table.name} and {arrays.name}", err=True)
