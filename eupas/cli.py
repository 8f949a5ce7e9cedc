"""The `eupas` command."""

import logging
import os
import sys

import typer

from eupas.commands import (
    attack,
    brief,
    build,
    cities,
    demo,
    export,
    forecast,
    guarantees,
    pretrain,
    serve,
    train,
)
from eupas.model.errors import EupasError

cli = typer.Typer(
    help="Forecast and predict what happens in each region of a city.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
cli.command()(demo.demo)
cli.command()(build.init)
cli.command()(build.build)
cli.command()(cities.fetch)
cli.command()(cities.generate)
cli.command()(pretrain.pretrain)
cli.command()(train.train)
cli.command()(train.evaluate)
cli.command()(forecast.forecast)
cli.command()(brief.brief)
cli.command()(attack.attack)
cli.command()(guarantees.records)
cli.command()(guarantees.certify)
cli.command()(export.export)
cli.command()(serve.serve)
cli.command()(serve.worker)


def main() -> None:
    # By default torch's idle threads spin for so long that two processes on the same cores, such
    # as a trainer and a server, each run over ten times slower. It is read as torch loads.
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    logging.getLogger("eupas").handlers.clear()  # Unlike the library, a command shows warnings.
    try:
        cli()
    except (EupasError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(1)
