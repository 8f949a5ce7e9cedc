"""How work grows with the regions and the targets of a generated city, and what it costs to
compute only where a change reaches."""

import os
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer

from benchmarks import commands
from benchmarks.markdown import print_table
from eupas import Client
from eupas.model.analysis.explanation import explain
from eupas.model.data.city import COUNTED, TRIPS, City
from eupas.model.predictor import Predictor
from eupas.model.schemas.explanation import ExplanationRequest
from eupas.model.storage.checkpoint import load_checkpoint
from eupas.model.storage.city import save_city
from eupas.training.datasets.synthetic import generate_city, spread_over_months
from tests import servers
from tests.model.local.whole import WholeCity, scenario_changes

app = typer.Typer(help=__doc__)
EDITS = {
    "Scenario: places": {"table": "pois", "category": "bar", "add": 10},
    "Scenario: trips": {"table": TRIPS, "scale": 1.5},
}


def seconds(work: Callable, *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def spread_out(city: City, count: int) -> list[str]:
    """Some regions, and the busiest."""
    busiest = city.profiles[TRIPS].counts.sum(1).argmax()
    return [city.ids[row] for row in [*np.linspace(0, len(city) - 1, count).astype(int), busiest]]


@app.command()
def regions(checkpoints: list[Path]) -> None:
    """One-region questions through the service, from the moment it is ready. Median / slowest."""
    columns = {}
    for folder in checkpoints:
        city = load_checkpoint(folder).city
        with servers.serve(folder.absolute()) as service, Client(service.url) as client:
            times = {name: [] for name in (*EDITS, "Explanation")}
            for i in spread_out(city, 8):
                for name, edit in EDITS.items():
                    times[name].append(
                        seconds(client.predict, "crime", i, [{"region_id": i, **edit}])
                    )
                times["Explanation"].append(seconds(client.explain, "crime", i))
        columns[f"{len(city):,}"] = {
            name: f"{1e3 * statistics.median(x):,.0f} / {1e3 * max(x):,.0f}"
            for name, x in times.items()
        }
    print_table("ms", columns, {name: [c[name] for c in columns.values()] for name in times})


@app.command()
def error(folder: Path) -> None:
    """The largest differences from the whole city's pass, over the predictions' spread."""
    checkpoint, cpu = load_checkpoint(folder), torch.device("cpu")
    models = [kind.restore(checkpoint, cpu) for kind in (Predictor, WholeCity)]
    spread, found = checkpoint.of_target("crime").prediction.std(), []
    for i in spread_out(checkpoint.city, 4):
        for edit in EDITS.values():
            part, whole = (
                scenario_changes(checkpoint, m, [{"region_id": i, **edit}]) for m in models
            )
            found.append(("A region under a scenario", abs(part - whole).max()))
            found.append(("The city's total", abs((part - whole).sum())))
        request = ExplanationRequest(region_id=i, target="crime")
        part, whole = (
            {
                (c.table, c.category): c.contribution
                for c in explain(checkpoint, m, request).contributions
            }
            for m in models
        )
        found += [("A contribution", abs(part[key] - whole[key])) for key in whole]
    worst = dict(sorted(found))
    print_table("Difference", ["Largest"], {k: [f"{x / spread:.1e}"] for k, x in worst.items()})


def with_targets(city: City, count: int, history: bool) -> City:
    """Each is counted from its own mix of the places."""
    rng, places = np.random.default_rng(0), city.tables["pois"].counts
    rates = (places @ rng.gamma(0.3, size=(places.shape[1], count)) + 1).T
    values = rng.poisson(rates * rng.lognormal(0, 0.2, rates.shape)).astype(float)
    targets = {f"kind {number}": y for number, y in enumerate(values)}
    histories = {name: spread_over_months(y, rng) for name, y in targets.items() if history}
    return replace(
        city, targets=targets, kinds=dict.fromkeys(targets, COUNTED), histories=histories
    )


@app.command()
def targets(
    size: Annotated[int, typer.Option("--regions")] = 800, many: int = 40, history: bool = False
) -> None:
    """`eupas train --epochs 5` and `eupas attack`, with one target and with many."""
    times = []
    with tempfile.TemporaryDirectory() as scratch:
        city, checkpoint = Path(scratch, "city"), Path(scratch, "checkpoint")
        for count in (1, many):
            save_city(with_targets(generate_city(size), count, history), city)
            trained = seconds(commands.eupas, "train", city, "-o", checkpoint, "--epochs", 5)
            times.append((trained, seconds(commands.eupas, "attack", checkpoint)))
    rows = {
        name: [f"{one:.1f}", f"{more:.1f}", f"{more / one:.1f}"]
        for name, one, more in zip(("Training", "PGD"), *times, strict=True)
    }
    print_table("Seconds", ["1 target", f"{many} targets", "Ratio"], rows)


@app.command()
def switch(sizes: list[int], epochs: int = 150) -> None:
    """`eupas train` at each size."""
    rows = {}
    with tempfile.TemporaryDirectory() as scratch:
        city, checkpoint = Path(scratch, "city"), Path(scratch, "checkpoint")
        for size in sizes:
            save_city(generate_city(size), city)
            before = os.times().children_user + os.times().children_system
            wall = seconds(commands.eupas, "train", city, "-o", checkpoint, "--epochs", epochs)
            cpu = os.times().children_user + os.times().children_system - before
            rows[f"{size:,}"] = [f"{wall:.1f}", f"{cpu:.1f}"]
    print_table("Regions", ["Seconds", "CPU seconds"], rows)


if __name__ == "__main__":
    app()
