"""`eupas forecast`."""

from pathlib import Path
from typing import Annotated

import typer

import eupas
from eupas.commands.options import Checkpoint


def forecast(
    checkpoint: Checkpoint,
    horizon: Annotated[int, typer.Option(min=1, metavar="N", help="Periods ahead.")] = 1,
    targets: Annotated[
        list[str] | None,
        typer.Option("--target", metavar="NAME", help="By default, each one with a history."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help=".csv, .parquet, .geojson or .gpkg."),
    ] = None,
) -> None:
    """Forecast each region's counts in the coming periods."""
    from eupas.library.model import forecast_requests
    from eupas.reports.forecasts import print_forecasts

    model = eupas.load(checkpoint)
    requests = forecast_requests(model, targets, horizon)
    if output is None:
        print_forecasts(model.checkpoint, requests, busiest=10)
        return
    rows = model.export_forecasts(output, targets, horizon)
    print_forecasts(model.checkpoint, requests, busiest=0)
    typer.echo(f"Wrote {rows:,} forecasts to {output}.")
