"""The library's calls beside the same over HTTP, and builds from frames beside Parquet."""

import gc
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Annotated, Any

import geopandas
import numpy as np
import pandas as pd
import typer

import eupas
from benchmarks.markdown import print_table
from eupas.client.methods import QuestionMethods
from tests.servers import serve

Call = Callable[[QuestionMethods, int], object]


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = perf_counter()
    work(*arguments)
    return perf_counter() - start


def collected_first(work: Callable[[], object]) -> float:
    """With a million shapes alive, a full collection would otherwise land on one way or another."""
    gc.collect()
    return seconds(work)


def calls(ids: tuple[str, ...]) -> dict[str, Call]:
    """Each differs with its number, so that no kept answer serves its first run."""

    def edit(i: int) -> list[eupas.Edit]:
        return [eupas.Edit(region_id=ids[i], table="pois", add=10)]

    return {
        "Embedding": lambda m, i: m.embedding(ids[i]),
        "Similar regions": lambda m, i: m.similar(ids[i]),
        "Prediction, one region": lambda m, i: m.predict("crime", ids[i]),
        "Predictions, all": lambda m, i: m.predict("crime", ids[i:] + ids[:i]),
        "Forecasts, all, 3 months": lambda m, i: m.forecast("crime", ids[i:] + ids[:i], 3),
        "History": lambda m, i: m.history("crime", ids[i]),
        "Trends": lambda m, i: m.trends("crime", i + 1),
        "Rates": lambda m, i: m.rates("crime", "population", i + 1),
        "Scenario": lambda m, i: m.predict("crime", ids[i], edit(i)),
        "Explanation": lambda m, i: m.explain("crime", ids[i]),
        "Land use": lambda m, i: m.land_use(i + 2),
        "FGSM report": lambda m, i: m.robustness(eupas.FgsmRequest(tasks=["crime"], seed=i)),
    }


def time_calls(folder: Path, regions: int, runs: int) -> None:
    eupas.train(eupas.generate(regions), epochs=5, device="cpu").save(folder / "checkpoint")
    model, rows = eupas.load(folder / "checkpoint", device="cpu", progress=False), {}
    with serve(folder / "checkpoint", device="cpu") as server, eupas.Client(server.url) as client:
        for name, call in calls(model.city.ids).items():
            order = (model, client) * 2
            times = [[seconds(call, source, i) for source in order] for i in range(1 + runs)][1:]
            rows[name] = [f"{1000 * median(column):,.2f}" for column in zip(*times, strict=True)]
    columns = ["Model", "HTTP", "Model, repeated", "HTTP, repeated"]
    print_table(f"{regions:,} regions, median ms", columns, rows)


def builds(rows: int) -> dict[str, tuple[Any, Any, str]]:
    """The regions, a frame of events or none, and the keys that it needs."""
    rng = np.random.default_rng(0)
    areas, many = (eupas.generate(n).to_frame()[["geometry"]] for n in (1_000, max(rows // 50, 10)))
    west, south, east, north = areas.total_bounds
    x, y = rng.uniform(west, east, rows), rng.uniform(south, north, rows)
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 1461, rows), "D")
    points = geopandas.GeoDataFrame(
        {"date": days}, geometry=geopandas.points_from_xy(x, y, crs=4326)
    )
    by_id = pd.DataFrame({"date": days, "region_id": areas.index[rng.integers(0, 1_000, rows)]})
    return {
        f"{rows:,} points": (areas, points, "{ geometry = 'geometry' }"),
        f"{rows:,} rows by id": (areas, by_id, "'region_id'"),
        f"{len(many):,} regions alone": (many, None, ""),
    }


def time_build(folder: Path, regions: Any, events: Any, place: str, runs: int) -> list[str]:
    regions.to_parquet(folder / "regions.parquet")
    text, bare, keyed = "regions = { path = 'regions.parquet', id = 'region_id' }\n", {}, {}
    if events is not None:
        events.to_parquet(folder / "events.parquet")
        text += f"targets.y = {{ path = 'events.parquet', time = 'date', place = {place} }}"
        bare, keyed = {"y": events}, {"y": {"path": events, "time": "date"}}
    (folder / "city.toml").write_text(text)
    ways = (
        lambda: eupas.build(regions=regions, targets=keyed, progress=False),
        lambda: eupas.build(regions=regions, targets=bare, progress=False),
        lambda: eupas.build(folder / "city.toml", progress=False),
    )
    times = [list(map(collected_first, ways)) for _ in range(1 + runs)][1:]
    return [f"{1000 * median(column):,.0f}" for column in zip(*times, strict=True)]


def main(
    regions: Annotated[int, typer.Option(min=20)] = 200,
    rows: Annotated[int, typer.Option(min=10_000)] = 1_000_000,
    runs: Annotated[int, typer.Option(min=1, max=15)] = 7,
) -> None:
    """The ways take turns, after one run to warm up. The service is on this machine."""
    with TemporaryDirectory() as name:
        time_calls(Path(name), regions, runs)
        table = {what: time_build(Path(name), *case, runs) for what, case in builds(rows).items()}
    print_table("Build, median ms", ["Frames", "Frames, keys guessed", "Parquet"], table)


if __name__ == "__main__":
    typer.run(main)
