"""Every command, and every route through the client, once each on a generated city."""

import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from benchmarks.commands import cost, eupas
from benchmarks.markdown import print_table
from eupas import Client
from eupas.model.schemas.robustness import FgsmRequest, NoiseRequest, PgdRequest, PushRequest
from tests import servers

SCENARIO = [{"region_id": 17, "table": "pois", "category": "bar", "add": 10}]
REPORTS: dict[str, Callable[[Client], object]] = {
    "noise report": lambda c: c.robustness(NoiseRequest()),
    "FGSM report": lambda c: c.robustness(FgsmRequest()),
    "PGD report": lambda c: c.robustness(PgdRequest()),
    "certificate": lambda c: c.certify(),
}
CALLS: dict[str, Callable[[Client], object]] = {
    "probes and metrics": lambda c: (c.health(), c.readiness(), c.metrics()),
    "cities and model": lambda c: (c.cities(), c.model()),
    "region": lambda c: c.region(17),
    "regions, all pages": lambda c: c.regions(),
    "regions, searched": lambda c: c.regions("17"),
    "locate": lambda c: c.locate(lon=-30, lat=0.5),
    "shapes": lambda c: c.shapes(),
    "embedding": lambda c: c.embedding(17),
    "embeddings, all pages": lambda c: c.embeddings(),
    "similar": lambda c: c.similar(17),
    "predict, one": lambda c: c.predict("crime", 17),
    "predict, all": lambda c: c.predict("crime"),
    "forecast, one": lambda c: c.forecast("crime", 17),
    "forecast, all": lambda c: c.forecast("crime"),
    "history": lambda c: c.history("crime", 17),
    "trends": lambda c: c.trends("crime"),
    "effects": lambda c: c.effects("crime"),
    "outliers": lambda c: c.outliers("crime"),
    "scenario": lambda c: c.predict("crime", 17, SCENARIO),
    "explain": lambda c: c.explain("crime", 17),
    "push": lambda c: c.push(PushRequest(region_id=17)),
    "records report": lambda c: c.records(),
    "briefing": lambda c: c.brief(),
    "land use": lambda c: c.land_use(),
    "land use, contiguous": lambda c: c.land_use(12, contiguous=True),
}


def commands(folder: Path, regions: int, seed: int, reports: bool) -> Iterator[tuple[str, str]]:
    toml, city, checkpoint = folder / "city.toml", folder / "city", folder / "checkpoint"
    cost(sys.executable, "-m", "benchmarks.raw_city", folder, regions, seed)
    files = [f"--{name}={folder / name}.csv" for name in ("regions", "trips", "pois")]
    files += [f"--target={name}={folder / name}.csv" for name in ("crime", "checkin")]
    runs = {
        "--help": [],
        "generate": ["-o", folder / "generated", "--regions", regions],
        "init": [*files, "-o", toml],
        "build": [toml, "-o", city],
        "train": [city, "-o", checkpoint],
        "evaluate": [checkpoint],
        "forecast": [checkpoint, "--horizon", 12, "-o", folder / "forecast.csv"],
        "brief": [checkpoint, "-o", folder / "briefing.html"],
        **{
            f"export .{kind}": [checkpoint, "-o", folder / f"export.{kind}"]
            for kind in ("csv", "parquet", "geojson", "gpkg")
        },
        **({"attack": [checkpoint, "-o", folder / "report.html"]} if reports else {}),
    }
    for label, arguments in runs.items():
        yield f"`eupas {label}`", str(eupas(label.split()[0], *arguments))


def calls(checkpoint: Path, reports: bool) -> Iterator[tuple[str, str]]:
    start = time.perf_counter()
    with servers.serve(checkpoint) as server, Client(server.url) as client:
        yield "`eupas serve`, until ready", f"{time.perf_counter() - start:.2f} s"
        for label, call in (CALLS | REPORTS if reports else CALLS).items():
            start = time.perf_counter()
            call(client)
            seconds = time.perf_counter() - start
            yield label, f"{1000 * seconds:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"
        status = Path(f"/proc/{server.popen.pid}/status").read_text()
        yield (
            "the server's peak memory",
            f"{int(status.split('VmHWM:')[1].split()[0]) * 1024 / 1e9:.2f} GB",
        )


def main(
    regions: int,
    seed: int = 11,
    reports: Annotated[bool, typer.Option(help="Include the robustness reports.")] = True,
) -> None:
    rows = {}
    with TemporaryDirectory() as name:
        folder = Path(name)
        for step in (
            commands(folder, regions, seed, reports),
            calls(folder / "checkpoint", reports),
        ):
            for label, figure in step:
                print(label, figure, file=sys.stderr)
                rows[label] = [figure]
    print_table("", [f"{regions:,} regions"], rows)


if __name__ == "__main__":
    typer.run(main)
