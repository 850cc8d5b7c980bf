"""`livetrack keys`."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.argument("clients", nargs=-1, metavar="[CLIENT]...")
def keys(folder: Path, clients: tuple[str, ...]) -> None:
    """Make the keys for `run --keys FOLDER`, with one for each CLIENT that may subscribe.

    Run it again to add clients. To strike one off, delete its line in FOLDER/allowed.txt.
    """
    from livetrack.message.keys import make_keys

    for path in make_keys(folder, list(clients or ["client"])):
        click.echo(
            f"wrote {path}: give it to that client, for `subscribe(key=...)` or `listen --key`"
        )
