"""Whether totals add up and intervals hold, on real cities, also where records are hidden."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
import typer
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from benchmarks.markdown import print_table
from benchmarks.real_cities import new_york
from eupas.model.analysis.totals import total
from eupas.model.data.city import City
from eupas.model.settings import settings_for
from eupas.model.storage.checkpoint import Checkpoint
from eupas.training.datasets.benchmarks import fetch_city
from eupas.training.evaluate.folds import FOLDS, spatial_folds
from eupas.training.fit.trainer import train

DISTRICT = 12
"""Regions in a district: one and those nearest to it."""
AIRPORT = "76"
"""O'Hare, among Chicago's areas."""


def trained(city: City, seed: int = 0) -> Checkpoint:
    return train(city, settings_for(seed=seed), torch.device("cpu"))


def with_a_block_hidden(city: City) -> list[tuple[Checkpoint, np.ndarray]]:
    """A model for each spatial fold, with the rows that it was not shown. It holds their values."""
    fold, found = spatial_folds(city)[:, 0], []
    for number in range(FOLDS):
        shown = {name: np.where(fold == number, np.nan, y) for name, y in city.targets.items()}
        checkpoint = trained(replace(city, targets=shown))
        found.append((replace(checkpoint, city=city), np.flatnonzero(fold == number)))
    return found


def with_a_busy_airport(chicago: City) -> Checkpoint:
    """A model of Chicago with 100 times the airport's trips."""
    airport, trips = np.arange(len(chicago)) == chicago.row(AIRPORT), chicago.trips.toarray()
    trips[airport[:, None] | airport] *= 100
    return trained(replace(chicago, trips=csr_array(trips)))


def holds(checkpoint: Checkpoint, target: str, rows: np.ndarray) -> bool:
    found = total(checkpoint, target, checkpoint.of_target(target), rows)
    return found.lower <= found.observed <= found.upper


def figures(city: City) -> dict[str, list[str]]:
    whole, hidden, centres = trained(city), with_a_block_hidden(city), city.geography.centres
    districts, rows = KDTree(centres).query(centres, DISTRICT)[1], {}
    for name in city.targets:
        found = total(whole, name, whole.of_target(name), np.arange(len(city)))
        shares = [
            whole.evaluation.targets[name].coverage,
            np.mean([holds(model, name, row) for model, rows in hidden for row in rows[:, None]]),
            np.mean([holds(whole, name, district) for district in districts]),
        ]
        rows[f"{city.name} {name}"] = [
            f"{found.prediction / found.observed:.3f}",
            f"{found.lower / found.observed:.3f} to {found.upper / found.observed:.3f}",
            *(f"{share:.0%}" for share in shares),
            f"{sum(holds(model, name, rows) for model, rows in hidden)} of {FOLDS}",
        ]
    return rows


def print_airport(chicago: City) -> None:
    found, row = with_a_busy_airport(chicago).of_target("crime"), chicago.row(AIRPORT)
    print(
        f"\nThe busy airport records {chicago.targets['crime'][row]:.0f} crimes, and is expected "
        f"{found.prediction[row]:.0f} ({found.lower[row]:.0f} to {found.upper[row]:.0f}). "
        f"Extrapolated areas: {', '.join(np.array(chicago.ids)[found.extrapolated])}."
    )


def main(data: Path) -> None:
    """DATA holds `benchmarks`, a mirror of the benchmark files, and `samples/nyc`."""
    cities = [fetch_city(name, str(data / "benchmarks")) for name in ("manhattan", "chicago")]
    rows = {}
    for city in (*cities, new_york(data / "samples" / "nyc")):
        rows |= figures(city)
    covers = ("Regions", "Hidden regions", "Districts", "Hidden blocks")
    print_table("", ["Total over recorded", "Its interval", *covers], rows)
    print_airport(cities[1])


if __name__ == "__main__":
    typer.run(main)
