"""`eupas fetch` and `eupas generate`: cities that need no files of your own."""

from pathlib import Path
from typing import Annotated

import typer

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
    from eupas.model.storage.city import save_city
    from eupas.training.datasets.benchmarks import fetch_city

    city = fetch_city(name, mirror)
    save_city(city, output)
    typer.echo(f"Wrote {city.name}, {len(city)} regions, to {output}.\nData: {city.credit}")


def generate(
    output: Output,
    regions: Annotated[int, typer.Option(min=MIN_REGIONS, max=MAX_REGIONS)] = 200,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Make up a synthetic city of any size."""
    from eupas.model.storage.city import save_city
    from eupas.training.datasets.synthetic import generate_city

    save_city(generate_city(regions, seed, history=True), output)
    typer.echo(f"Wrote a synthetic city of {regions} regions to {output}.")
