"""`livetrack train`."""

import re
from pathlib import Path

import click

from livetrack.cli import options
from livetrack.cli.status import progress
from livetrack.errors import AnnotationError


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--out", required=True, type=click.Path(path_type=Path), help="The model to write.")
@click.option(
    "--name", help="What the object is.  [default: its label in the annotations, or DIR's name]"
)
@click.option(
    "--every",
    type=click.IntRange(1),
    default=1,
    help="Detect only one point in this many, and leave the rest to `detect --dense`.",
)
@click.option("--keep-odd", is_flag=True, help="Train on shapes that are far from all the others.")
@options.overwrite
def train(
    folder: Path, out: Path, name: str | None, every: int, keep_odd: bool, overwrite: bool
) -> None:
    """Build a model of any object from the annotated pictures in DIR.

    The annotations are .pts, .asf, CSV or COCO keypoints, or an export of CVAT, DeepLabCut, imglab,
    Label Studio, labelme or YOLO pose. DIR may be one such file.
    """
    from livetrack.annotations.folder import read_annotations
    from livetrack.archive import check_writable, write_archive
    from livetrack.behaviour.regions import is_region_name
    from livetrack.outputs.files import save_picture
    from livetrack.training import fit, report
    from livetrack.training.examples import load_examples

    annotated = read_annotations(folder, name)
    kind, names = annotated[0].annotation.kind, annotated[0].annotation.names
    if name in (None, kind):
        name = re.sub(r"\W+", "_", kind or folder.resolve().stem)[:40]
    if not is_region_name(name):
        raise AnnotationError(f"{name!r} cannot name an object: give a plain word with --name")
    detected = fit.detected_points(len(annotated[0].annotation.shape), every)
    sheet = out.with_name(f"{out.stem}.worst.png")
    inputs = list(
        {path for each in annotated for path in (each.picture, each.annotation.place.file)}
    )
    for path in (out, sheet):
        options.check_output(path, inputs, overwrite)
        check_writable(path)
    with progress(None, "reading", len(annotated), "objects") as bar:
        examples = load_examples(annotated, keep_odd, bar.update)
    with progress(None, "training", fit.STEPS, "steps") as bar:
        arrays, outcomes = fit.train(examples, name, detected, bar.update)
    write_archive(out, arrays | ({"point_names": names} if names else {}))
    save_picture(sheet, report.contact_sheet(outcomes))
    click.echo(
        f"trained {arrays['name']!r} on {len(examples)} objects with {len(detected)} points; "
        f"alpha is {arrays['alpha']}\n{report.point_order(names, detected)}"
        f"{report.summary(outcomes)}\n"
        f"wrote {out}, and its worst pictures to {sheet}"
    )
