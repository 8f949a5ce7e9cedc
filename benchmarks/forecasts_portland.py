"""The vehicle thefts that Portland's top 112 cells of 250 feet catch, by quarter from June 2015.

Where the grid's lines fall moves the result by several events. A `grid` has a fixed origin, so the
events are moved instead, by up to half a cell. The few that leave the city's outline are lost.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import typer

from benchmarks.forecasts import Data, Trial, places_of
from benchmarks.markdown import print_table
from benchmarks.real_cities import PORTLAND, built
from eupas.model.arrays import Floats
from eupas.model.data.city import City

TARGET, CELLS, QUARTERS = "vehicle theft", 112, 8
SHIFTS = [(0, 0), (125, 0), (0, 125), (125, 125)]
"""Feet east and north."""
_CALLS = "history/portland/calls.csv.gz"


def shifted(data: Path, east: float, north: float) -> City:
    calls = pd.read_csv(data / _CALLS)
    with TemporaryDirectory() as scratch:
        moved = Path(scratch, "calls.csv")
        calls.assign(x=calls.x + east, y=calls.y + north).to_csv(moved, index=False)
        return built(PORTLAND.replace(f"FOLDER/{_CALLS}", moved.as_posix()), data)


def caught(ranking: Floats, events: Floats) -> float:
    """Cells that tie at the limit share the places left."""
    limit = np.partition(ranking, -CELLS)[-CELLS]
    above = ranking > limit
    return events[above].sum() + (CELLS - above.sum()) * events[ranking == limit].mean()


def main(data: Data) -> None:
    """Print the thefts caught by the forecasts, and by the cells with the most past thefts."""
    rows, places = {}, None
    for east, north in SHIFTS:
        trial = Trial(shifted(data, east, north), QUARTERS, 3)
        places = places or places_of(trial.city)
        k = list(trial.city.histories).index(TARGET)
        events, ours = (
            x[k].reshape(len(trial.city), QUARTERS, -1).sum(2).T
            for x in (trial.recorded, trial.eupas(places)[0].mean)
        )
        past = trial.counts[k].cumsum(1).T[np.subtract(trial.origins, 1)]
        hits = np.array([list(map(caught, ranking, events)) for ranking in (ours, past)])
        rows[f"{east}, {north}"] = [events.sum(), *hits.sum(1), events[-1].sum(), *hits[:, -1]]
    rows["Mean"] = np.mean(list(rows.values()), 0)
    print_table(
        "Shift, feet",
        [f"{what}{when}" for when in ("", ", last") for what in ("Thefts", "EUPAS", "Past counts")],
        {name: [f"{x:,.1f}" for x in row] for name, row in rows.items()},
    )


if __name__ == "__main__":
    typer.run(main)
