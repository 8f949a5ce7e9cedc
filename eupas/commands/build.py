"""`eupas init` and `eupas build`."""

import ctypes
import json
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

import eupas
from eupas.model.errors import EupasError


def init(
    regions: Annotated[str, typer.Option(metavar="FILE", help="Polygons, or a table of ids.")],
    trips: Annotated[
        str | None, typer.Option(metavar="FILE", help="Trips. Put a glob in quotes.")
    ] = None,
    pois: Annotated[
        str | None, typer.Option(metavar="FILE", help="Places, each with a category.")
    ] = None,
    target: Annotated[
        list[str] | None, typer.Option(metavar="NAME=FILE", help="Events or values to predict.")
    ] = None,
    table: Annotated[
        list[str] | None, typer.Option(metavar="NAME=FILE", help="A further category table.")
    ] = None,
    attributes: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=FILE", help="Numbers such as population and median age."),
    ] = None,
    zones: Annotated[
        str | None, typer.Option(metavar="FILE", help="Other polygons, whose ids an input uses.")
    ] = None,
    period: Annotated[
        Literal["day", "week", "month", "quarter", "year"] | None,
        typer.Option(help="Of the targets' histories. By default, month."),
    ] = None,
    districts: Annotated[
        str | None, typer.Option(metavar="FILE", help="Districts to score clusters against.")
    ] = None,
    grid: Annotated[
        float | None, typer.Option(metavar="METRES", help="Cut the regions file into squares.")
    ] = None,
    h3: Annotated[
        int | None, typer.Option("--h3", help="Cut the regions file into H3 cells this fine.")
    ] = None,
    crs: Annotated[str | None, typer.Option(help="Of a regions file that declares none.")] = None,
    encoding: Annotated[str | None, typer.Option(help="Of files that are not UTF-8.")] = None,
    name: Annotated[str | None, typer.Option(help="By default, the folder's name.")] = None,
    output: Annotated[Path, typer.Option("--output", "-o")] = Path("city.toml"),
    force: Annotated[bool, typer.Option("--force", help="Replace the output file.")] = False,
) -> None:
    """Write a city.toml, guessing each file's columns from its first rows."""
    _check_free(output, force)
    tables = _named("--table", [*([f"pois={pois}"] if pois else []), *(table or [])])
    targets, described = _named("--target", target), _named("--attributes", attributes)

    from eupas.model.storage.atomic import replacing
    from eupas.training.ingest.guess.draft import Files, draft

    files = Files(
        regions,
        trips,
        tables,
        targets,
        districts,
        h3,
        crs,
        encoding,
        grid,
        described,
        zones,
        period,
    )
    written = draft(files, output.parent, name)
    with replacing(output) as staged:
        _check_free(output, force)  # Another command may have written it meanwhile.
        staged.write_text(written.text, encoding="utf-8")
    for doubt in written.doubts:
        typer.echo(f"Check {doubt}")
    typer.echo(f"Wrote {output}. Read it, then run: eupas build {output} -o CITY")


def build(
    spec: Annotated[Path, typer.Argument(metavar="CITY.TOML", help="As written by init.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="CITY", help="Folder to write.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Build a city from the files that a city.toml names, and report on every row."""
    from eupas.model.storage import store

    store.check_destination(output, "city")
    city = eupas.build(spec)
    _release_freed_memory()
    city.save(output)
    assert city.report
    if as_json:
        typer.echo(json.dumps(city.report.as_json(), indent=2))
    else:
        typer.echo("\n".join(city.report.lines()))
        typer.echo(f"Wrote {city.name} to {output}.")


def _check_free(output: Path, force: bool) -> None:
    if output.exists() and not force:
        raise EupasError(f"{output} exists. Choose another with -o, or replace it with --force.")


def _release_freed_memory() -> None:
    """Saving copies the polygons, and glibc would keep what the build has freed beside them."""
    import pyarrow

    pyarrow.default_memory_pool().release_unused()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _named(option: str, pairs: list[str] | None) -> dict[str, str]:
    files: dict[str, str] = {}
    for pair in pairs or []:
        name, _, path = pair.partition("=")
        if not (name and path) or name in files:
            raise EupasError(f"{option} takes NAME=FILE, each name once, and was given {pair!r}.")
        files[name] = path
    return files
