"""`livetrack sync`."""

from pathlib import Path

import click

from livetrack.cli import options
from livetrack.cli.clips import open_file


@click.command()
@click.argument("a")
@click.argument("b")
@click.option(
    "--out", type=click.Path(path_type=Path), help="The folder to write.  [default: A-B-sync]"
)
@click.option("--face-a", type=click.IntRange(1), metavar="ID", help="Whom to take from A.")
@click.option("--face-b", type=click.IntRange(1), metavar="ID", help="Whom to take from B.")
@options.min_face
@options.overwrite
@options.model
def sync(
    a: str,
    b: str,
    out: Path | None,
    face_a: int | None,
    face_b: int | None,
    min_face: float | None,
    overwrite: bool,
    model: Path | None,
) -> None:
    """Align the performances in clips A and B in time, from their starts to their ends."""
    from livetrack.analysis import outputs
    from livetrack.analysis.clip import read_clip
    from livetrack.analysis.subject import Subject
    from livetrack.analysis.sync import synchronise
    from livetrack.archive import make_folder

    files = open_file(a), open_file(b)
    folder = out or Path("-".join([*(Path(file.source.name).stem for file in files), "sync"]))
    table, plot, video = (folder / name for name in ("path.csv", "plot.svg", "side-by-side.mp4"))
    for path in (table, plot, video):
        options.check_output(path, [file.path for file in files], overwrite)
    subjects = (
        Subject(face_a, min_face=min_face, option="--face-a ID"),
        Subject(face_b, min_face=min_face, option="--face-b ID"),
    )
    first, second = (
        read_clip(file.source.name, file.frames("tracking"), model, iterations=0, subject=subject)
        for file, subject in zip(files, subjects, strict=True)
    )
    found = synchronise(first, second)
    make_folder(folder)
    outputs.write_path(table, first, second, found)
    outputs.write_text(plot, outputs.sync_plot(first, second, found))
    left, right = files[0].frames("writing"), (image for image, _ in files[1].source.read())
    outputs.write_side_by_side(video, left, right, found.partners(len(first.t)), files[0].fps)
    click.echo(f"wrote {table}, {plot.name} and {video.name}", err=True)
