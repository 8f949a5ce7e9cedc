"""`eupas brief`."""

from pathlib import Path
from typing import Annotated

import typer

import eupas
from eupas.commands.options import Checkpoint
from eupas.model.errors import EupasError


def brief(
    checkpoint: Checkpoint,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="An .html file.")
    ] = Path("briefing.html"),
    targets: Annotated[
        list[str] | None,
        typer.Option("--target", metavar="NAME", help="By default, every one. Repeatable."),
    ] = None,
    horizon: Annotated[int, typer.Option(min=1, metavar="N", help="Periods ahead.")] = 1,
    last_only: Annotated[
        bool, typer.Option("--last-only", help="Only the horizon's last period.")
    ] = False,
) -> None:
    """Write a page to print or send: the map, the top regions, real rises and cautions."""
    from eupas.model.storage.atomic import replacing

    if output.suffix.lower() != ".html":
        raise EupasError(f"Cannot write {output}: name a file that ends in .html.")
    page = eupas.load(checkpoint).brief(targets or None, horizon, last_only=last_only)
    with replacing(output) as staged:
        staged.write_text(page.html, encoding="utf-8")
    typer.echo(f"Wrote {output}: {page.title}.")
