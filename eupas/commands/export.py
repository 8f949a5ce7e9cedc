"""`eupas export`."""

from pathlib import Path
from typing import Annotated

import typer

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
    from eupas.model.storage.checkpoint import load_checkpoint
    from eupas.training import export

    loaded = load_checkpoint(checkpoint)
    export.export(loaded, output, k, contiguous)
    typer.echo(f"Wrote {len(loaded.city):,} regions of {loaded.city.name} to {output}.")
