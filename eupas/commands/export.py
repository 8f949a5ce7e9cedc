"""`eupas export`."""

from pathlib import Path
from typing import Annotated

import typer

import eupas
from eupas.commands.options import Checkpoint


def export(
    checkpoint: Checkpoint,
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FILE", help=".csv, .parquet, .geojson or .gpkg."),
    ],
    k: Annotated[
        int | None, typer.Option("--k", help="Land-use clusters. By default the model chooses.")
    ] = None,
    contiguous: Annotated[
        bool, typer.Option("--contiguous", help="Keep each cluster in one piece.")
    ] = False,
) -> None:
    """Write each region's predictions, forecasts, trends, cluster and embedding."""
    from eupas.model.analysis.base_words import transferred_caution

    model = eupas.load(checkpoint)
    model.export(output, k, contiguous=contiguous)
    typer.echo(f"Wrote {len(model.city):,} regions of {model.city.name} to {output}.")
    for caution in transferred_caution(model.checkpoint.city.transferred):
        typer.echo(caution)
