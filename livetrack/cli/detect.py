"""`livetrack detect`."""

import json
from pathlib import Path

import click

import livetrack
from livetrack.cli import options
from livetrack.errors import OutputError, SourceError


@click.command()
@click.argument("images", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--draw",
    "folder",
    type=click.Path(path_type=Path, file_okay=False),
    help="Also save each picture in this folder, with the landmarks drawn on.",
)
@click.option("--dense", is_flag=True, help="Add the points that the model's graph infers.")
@options.overwrite
@options.fov
@options.model
def detect(
    images: tuple[Path, ...],
    folder: Path | None,
    dense: bool,
    overwrite: bool,
    fov: float,
    model: Path | None,
) -> None:
    """Find the faces in IMAGES, or in folders of them, and print a JSON line for each."""
    from livetrack.capture.files import pictures_in, read_picture
    from livetrack.publish.drawing import draw
    from livetrack.publish.files import save_picture
    from livetrack.publish.message import VERSION, face_to_map

    paths = [
        path for image in images for path in (pictures_in(image) if image.is_dir() else [image])
    ]
    drawings = _drawing_paths(paths, folder, overwrite) if folder else {}
    failed = False
    for path in paths:
        try:
            image = read_picture(path)
        except SourceError as error:  # one bad picture should not cost the rest
            click.echo(f"Error: {error}", err=True)
            failed = True
            continue
        faces = livetrack.detect(image, model=model, dense=dense, fov=fov)
        size, maps = image.shape[1::-1], list(map(face_to_map, faces))
        click.echo(json.dumps({"v": VERSION, "source": str(path), "size": size, "faces": maps}))
        if drawings:
            save_picture(drawings[path], draw(image, faces))
    if failed:
        raise SystemExit(1)


def _drawing_paths(paths: list[Path], folder: Path, overwrite: bool) -> dict[Path, Path]:
    sources: dict[Path, Path] = {}
    for path in paths:
        drawing = folder / f"{path.stem}.landmarks.png"
        if sources.setdefault(drawing, path) != path:
            raise OutputError(f"{sources[drawing]} and {path} would both be drawn to {drawing}")
        options.check_output(drawing, paths, overwrite)
    return {path: drawing for drawing, path in sources.items()}
