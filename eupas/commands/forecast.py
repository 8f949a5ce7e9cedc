"""`eupas forecast`."""

from pathlib import Path
from typing import Annotated

import typer

from eupas.commands.options import Checkpoint
from eupas.model.errors import EupasError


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
    from eupas.model.schemas.forecasts import ForecastRequest
    from eupas.model.storage.checkpoint import load_checkpoint
    from eupas.reports.forecasts import print_forecasts

    loaded = load_checkpoint(checkpoint)
    # Where no target has a history, the first one's refusal says how to add it.
    names = dict.fromkeys(targets or loaded.city.histories or loaded.city.targets)
    if not names:
        raise EupasError("This city has no target. Add one with `time` to city.toml.")
    requests = [ForecastRequest(target=name, horizon=horizon) for name in names]
    for request in requests:
        request.check(loaded.city)
    if output is None:
        print_forecasts(loaded, requests, busiest=10)
        return

    from eupas.training.forecast_table import forecast_table
    from eupas.training.writers import writer_for

    write = writer_for(output, loaded.city)
    table, regions = forecast_table(loaded, requests)
    write(table, regions)
    print_forecasts(loaded, requests, busiest=0)
    typer.echo(f"Wrote {len(table):,} forecasts to {output}.")
