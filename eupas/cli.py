"""The `eupas` command."""

import sys

import typer

from model.errors import EupasError

cli = typer.Typer(
    help="Learn a vector for each region of a city, and serve predictions from it.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


@cli.callback()
def _root() -> None:
    pass


def main() -> None:
    try:
        cli()
    except (EupasError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(1)
