"""`eupas demo`."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from eupas.commands.cities import Mirror, fetch, generate
from eupas.commands.serve import serve_folders
from eupas.commands.train import train


def demo(
    name: Annotated[
        str | None,
        typer.Argument(help="manhattan or chicago. Without a name: a synthetic city, offline."),
    ] = None,
    port: Annotated[int | None, typer.Option(help="Default: 8000.")] = None,
    mirror: Mirror = None,
) -> None:
    """Make a city, train on it and serve it."""
    with TemporaryDirectory(prefix="eupas-demo-") as folder:
        city, checkpoint = Path(folder, "city"), Path(folder, "checkpoint")
        if name:
            fetch(name, city, mirror)
        else:
            generate(city)
        train(city, checkpoint)
        serve_folders([checkpoint], port=port, log_level="warning")
