"""`livetrack detect`."""

import json
from pathlib import Path

import click

from livetrack.cli import options
from livetrack.errors import OutputError, SourceError, without_passwords

_MOST_THREADS = 3  # more would only wait for Python's lock


@click.command()
@click.argument("images", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--draw",
    "folder",
    type=click.Path(path_type=Path, file_okay=False),
    help="Also save each picture in this folder, with the landmarks drawn on.",
)
@click.option("--dense", is_flag=True, help="Add the points that the model's graph infers.")
@options.mesh
@options.min_face
@options.overwrite
@click.option(
    "--fov",
    type=options.Number(1, 170),
    help="The camera's field of view, in degrees across the longer side, if the picture is whole.",
)
@options.model
def detect(
    images: tuple[Path, ...],
    folder: Path | None,
    dense: bool,
    mesh: bool,
    min_face: float | None,
    overwrite: bool,
    fov: float | None,
    model: Path | None,
) -> None:
    """Find the faces in IMAGES, or in folders of them, and print a JSON line for each."""
    from livetrack.capture.files import pictures_in, read_picture
    from livetrack.detector.model import load_model
    from livetrack.message.writing import VERSION, face_to_map
    from livetrack.outputs.drawing import draw
    from livetrack.outputs.files import save_picture
    from livetrack.parallel import cores, in_threads
    from livetrack.tracking.still import detect as find

    paths = [
        path for image in images for path in (pictures_in(image) if image.is_dir() else [image])
    ]
    drawings = _drawing_paths(paths, folder, overwrite) if folder else {}

    def describe(path: Path) -> str | SourceError:
        try:
            image = read_picture(path)
        except SourceError as error:  # one bad picture should not cost the rest
            return error
        faces = find(image, model=model, dense=dense, fov=fov, mesh=mesh, min_face=min_face)
        if drawings:
            save_picture(drawings[path], draw(image, faces))
        size, maps = image.shape[1::-1], list(map(face_to_map, faces))
        return json.dumps({"v": VERSION, "source": str(path), "size": size, "faces": maps})

    load_model(model)  # once, and not by each thread
    failed = False
    for outcome in in_threads(describe, paths, min(cores(), _MOST_THREADS)):
        failed |= (bad := isinstance(outcome, SourceError))
        click.echo(without_passwords(f"Error: {outcome}") if bad else outcome, err=bad)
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
