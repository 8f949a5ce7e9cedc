"""Scores and times the forecaster beside mlforecast, on real regions and dated events.

Both are fitted afresh at each origin. Each is timed in its own process, from the counts in memory
to the forecasts, after one fit to warm up. EUPAS's time has its intervals, and not its encoder.
"""

import subprocess
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Annotated

import numpy as np
import torch
import typer

from benchmarks.markdown import print_table
from benchmarks.real_cities import PANELS, built
from eupas.model.arrays import Floats
from eupas.model.data.city import City
from eupas.model.data.forecasts import CountForecast
from eupas.model.forecast.calendar import CALENDARS
from eupas.model.forecast.deviance import deviance
from eupas.model.forecast.panel import Panel
from eupas.model.forecast.places import Places
from eupas.model.predictor import Forecasters, Predictor
from eupas.model.settings import settings_for
from eupas.model.storage.base import Base
from eupas.training.fit.forecasts import axes_of, forecast
from eupas.training.fit.trainer import train

CPU = torch.device("cpu")
Data = Annotated[Path, typer.Argument(help="The folder that holds history/ and samples/.")]


@dataclass(frozen=True)
class Trial:
    """Forecasts that tile the end of a city's histories. Arrays are [K, N, periods]."""

    city: City
    folds: int
    horizon: int

    @property
    def counts(self) -> Floats:
        return np.stack([history.counts.toarray() for history in self.city.histories.values()])

    @property
    def origins(self) -> range:
        length = len(next(iter(self.city.histories.values())))
        return range(length - self.folds * self.horizon, length, self.horizon)

    @property
    def recorded(self) -> Floats:
        return self.counts[..., self.origins[0] :]

    def last_year_mean(self) -> Floats:
        counts, year = self.counts, CALENDARS[next(iter(self.city.histories.values())).period].year
        means = [counts[..., origin - year : origin].mean(2) for origin in self.origins]
        return np.stack(means, 2).repeat(self.horizon, 2)

    def eupas(
        self, places: Places, targets: list[str] | None = None
    ) -> tuple[CountForecast, float]:
        """With the mean seconds at an origin."""
        whole = Panel.of(self.city, targets or list(self.city.histories), CPU)
        start = perf_counter()
        # A copy of the places has nothing cached from an earlier origin.
        found = [forecast(whole.before(t), replace(places), self.horizon)[1] for t in self.origins]
        seconds = (perf_counter() - start) / self.folds
        parts = [np.stack([list(vars(f.ahead).values()) for f in each], 1) for each in found]
        return CountForecast(*np.concatenate(parts, 3)), seconds

    def peer(self, python: str) -> tuple[Floats, float]:
        history = next(iter(self.city.histories.values()))
        with TemporaryDirectory() as scratch:
            files = Path(scratch, "panel.npz"), Path(scratch, "answer.npz")
            np.savez(
                files[0],
                counts=self.counts,
                starts=history.starts(),
                period=history.period,
                centres=self.city.geography.centres,
                origins=self.origins,
                horizon=self.horizon,
            )
            script = Path(__file__).with_name("forecasts_peer.py")
            subprocess.run([python, script, *files, str(torch.get_num_threads())], check=True)
            with np.load(files[1]) as answer:
                return answer["mean"], answer["seconds"].mean()


def places_of(city: City, seed: int = 0, base: Base | None = None) -> Places:
    """As `eupas train` gives them at any origin. The encoder is shown no event at all."""
    bare = replace(city, targets={}, kinds={}, histories={})
    predictor = Predictor.restore(train(bare, settings_for(seed=seed), CPU, base=base), CPU)
    return predictor.with_forecasters(Forecasters(axes_of(predictor), ())).places(predictor.counts)


def main(
    data: Data,
    python: Annotated[
        str | None, typer.Option("--peer", help="An interpreter with mlforecast and lightgbm.")
    ] = None,
    seed: int = 0,
) -> None:
    """Print the mean Poisson deviance, the 90% intervals' coverage and the seconds per origin."""
    columns = {}
    for name, (text, *protocol) in PANELS.items():
        trial = Trial(built(text, data), *protocol)
        y, places = trial.recorded, places_of(trial.city, seed)
        replace(trial, folds=1).eupas(places)
        ours, seconds = trial.eupas(places)
        inside = (ours.lower <= y) & (y <= ours.upper)
        column = columns[name] = {
            "Deviance, last year's mean": f"{deviance(y, trial.last_year_mean()):.4f}",
            "Deviance, EUPAS": f"{deviance(y, ours.mean):.4f}",
            "Coverage": f"{inside.mean():.1%}",
            "Coverage where 5 or more are expected": f"{inside[ours.mean >= 5].mean():.1%}",
            "Seconds, EUPAS": f"{seconds:.2f}",
        }
        if python:
            theirs, their_seconds = trial.peer(python)
            column["Deviance, mlforecast"] = f"{deviance(y, theirs):.4f}"
            column["Seconds, mlforecast"] = f"{their_seconds:.2f}"
            column["Times as fast"] = f"{their_seconds / seconds:.1f}"
    rows = {row: [each[row] for each in columns.values()] for row in column}
    print_table(f"{torch.get_num_threads()} threads", columns, rows)


if __name__ == "__main__":
    typer.run(main)
