"""What the embedding, the profile, the neighbours and the other targets each add to a forecast.

St. Louis has inputs: commutes, places and census values. They were gathered after the forecast
periods, so they may flatter the profile and the embedding. None of them counts a crime.
"""

import csv
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import typer

from benchmarks.forecasts import Data, Trial, places_of
from benchmarks.markdown import print_table
from benchmarks.real_cities import PANELS, built
from eupas.model.arrays import Floats
from eupas.model.features.groups import EMBEDDING
from eupas.model.forecast.deviance import deviance

_ZONES = 'zones = { path = "FOLDER/history/st-louis/tracts.geojson", id = "GEOID" }'
_TRIPS = """
    [trips]
    path = "FOLDER/history/st-louis/commutes.csv"
    origin = "home"
    destination = "work"
    count = "workers"
"""


def inputs(data: Path, tracts: bool) -> str:
    """Cells get the tracts' figures, shared out by area, and no trips."""
    with (data / "history/st-louis/places.csv").open() as places:
        categories = next(csv.reader(places))[1:]
    zones = "" if tracts else _ZONES
    return f"""
        [tables.places]
        path = "FOLDER/history/st-louis/places.csv"
        place = "GEOID"
        categories = {json.dumps(categories)}
        {zones}
        [attributes.census]
        path = "FOLDER/history/st-louis/census.csv"
        place = "GEOID"
        totals = ["population", "households", "graduates"]
        values = ["median_age", "no_vehicle_pct", "poverty_male_pct", "poverty_female_pct"]
        {zones}
        {_TRIPS if tracts else ""}
    """


def ablations(trial: Trial) -> dict[str, Floats]:
    places = places_of(trial.city)

    def without(*names: str) -> dict:
        return {name: basis for name, basis in places.bases.items() if name not in names}

    variants = {
        "Everything": places,
        "Without the embedding": replace(places, bases=without(EMBEDDING)),
        "Without the profile": replace(places, bases=without("profile")),
        "Without either": replace(places, bases={}),
        "Without the neighbours": replace(places, borders=places.borders[:, :0]),
    }
    means = {name: trial.eupas(variant)[0].mean for name, variant in variants.items()}
    alone = [trial.eupas(places, [target])[0].mean for target in trial.city.histories]
    return means | {"Without the other targets": np.concatenate(alone)}


def shortened(trial: Trial, periods: int) -> Trial:
    """With only so many periods before the first origin."""
    first = trial.origins[0] - periods
    histories = {
        name: replace(
            history, start=history.starts()[first].item(), counts=history.counts[:, first:]
        )
        for name, history in trial.city.histories.items()
    }
    return replace(trial, city=replace(trial.city, histories=histories))


def main(data: Data, periods: int | None = None) -> None:
    """Print the mean Poisson deviance. `periods` cuts the history before the first origin."""
    columns = {}
    for name in ("St. Louis tracts", "St. Louis cells"):
        text, *protocol = PANELS[name]
        trial = Trial(built(text + inputs(data, "tracts" in name), data), *protocol)
        trial = shortened(trial, periods) if periods else trial
        columns[name] = {row: deviance(trial.recorded, x) for row, x in ablations(trial).items()}
    rows = {
        row: [f"{c[row]:.4f} ({c[row] / c['Everything'] - 1:+.2%})" for c in columns.values()]
        for row in columns[name]
    }
    print_table("Deviance", columns, rows)


if __name__ == "__main__":
    typer.run(main)
