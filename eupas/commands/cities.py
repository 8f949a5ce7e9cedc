"""`eupas fetch` and `eupas generate`: cities that need no files of your own."""

from pathlib import Path
from typing import Annotated

import typer

import eupas
from eupas.model.limits import MAX_REGIONS, MIN_REGIONS

Output = Annotated[Path, typer.Option("--output", "-o", metavar="CITY", help="Folder to write.")]
Mirror = Annotated[
    str | None,
    typer.Option(
        envvar="EUPAS_MIRROR", metavar="DIR_OR_URL", help="A copy of the benchmark files to use."
    ),
]


def fetch(
    name: Annotated[str, typer.Argument(help="manhattan or chicago.")],
    output: Output,
    mirror: Mirror = None,
) -> None:
    """Download a benchmark city."""
    city = eupas.fetch(name, mirror)
    city.save(output)
    typer.echo(f"Wrote {city.name}, {len(city)} regions, to {output}.\nData: {city.data.credit}")


def generate(
    output: Output,
    regions: Annotated[int, typer.Option(min=MIN_REGIONS, max=MAX_REGIONS)] = 200,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Make up a synthetic city of any size."""
    eupas.generate(regions, seed).save(output)
    typer.echo(f"Wrote a synthetic city of {regions} regions to {output}.")
