"""`eupas pretrain`."""

from pathlib import Path
from typing import Annotated

import typer

import eupas
from eupas.commands.options import Device


def pretrain(
    cities: Annotated[
        list[Path], typer.Argument(metavar="CITY...", help="Folders from build, fetch or generate.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="BASE", help="Folder to write.")
    ],
    seed: int = 0,
    steps: Annotated[int | None, typer.Option(help="By default, 1,000.")] = None,
    device: Device = "auto",
) -> None:
    """Learn a base from several cities, for `train --from`. Run it again to resume."""
    from eupas.reports.bases import base_summary

    base = eupas.pretrain(cities, output, seed=seed, steps=steps, device=device)
    typer.echo(base_summary(base.card, base.digest).text())
    typer.echo(f"Wrote base {base.digest} to {output}.")
