"""`livetrack cameras`."""

import click


@click.command()
def cameras() -> None:
    """List this machine's cameras. `run` takes the index, the name or a part of it."""
    from livetrack.capture.devices import plugged_in

    found = plugged_in()
    for index, camera in found.items():
        click.echo(f"{index}  {camera.name}")
    if not found:
        click.echo("no camera was found; `livetrack run demo` needs none", err=True)
