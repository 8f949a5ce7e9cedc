"""Whether a base helps a short history, one benchmark from the other, and under attack."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
import typer

from benchmarks.forecasts import Trial, places_of
from benchmarks.forecasts_ablation import inputs, shortened
from benchmarks.markdown import print_table
from benchmarks.published import COUNTIES_0_1_0
from benchmarks.real_cities import PANELS, built, county
from benchmarks.variants import spread
from eupas.model.attacks.report import report
from eupas.model.data.city import City
from eupas.model.forecast.deviance import deviance
from eupas.model.predictor import Predictor
from eupas.model.schemas.robustness import PgdRequest
from eupas.model.settings import BaseSettings, Settings
from eupas.model.storage.base import Base
from eupas.training.datasets.benchmarks import fetch_city
from eupas.training.fit.trainer import train
from eupas.training.transfer.pretraining import pretrain

CPU = torch.device("cpu")
MONTHS = 6


def short_histories(data: Path, base: Base) -> None:
    """St. Louis, with the census left out. Each of 24 origins has only its last months."""
    text, *protocol = PANELS["St. Louis tracts"]
    city = replace(built(text + inputs(data, tracts=True), data), attributes={})
    whole, rows = Trial(city, 24, protocol[1]), {}
    for label, start in (("Without a base", None), ("From the twelve counties", base)):
        places, recorded, expected = places_of(city, base=start), [], []
        for folds in range(1, whole.folds + 1):
            trial = shortened(replace(whole, folds=folds), MONTHS)
            first = Trial(ended(trial.city, MONTHS + trial.horizon), 1, trial.horizon)
            recorded.append(first.recorded)
            expected.append(first.eupas(places)[0].mean)
        rows[label] = [f"{deviance(np.stack(recorded), np.stack(expected)):.4f}"]
    print_table(f"St. Louis from {MONTHS} months", ["Deviance"], rows)


def ended(city: City, periods: int) -> City:
    cut = {name: replace(h, counts=h.counts[:, :periods]) for name, h in city.histories.items()}
    return replace(city, histories=cut)


def held_out(city: City, bases: dict[str, Base], seeds: int) -> None:
    rows = {}
    for label, base in bases.items():
        trained = [train(city, Settings(seed=seed), CPU, base=base) for seed in range(seeds)]
        folds = [[t.random_folds for t in each.evaluation.targets.values()] for each in trained]
        for row, scores in (("Without a base", "without_base"), (label, "model")):
            errors = np.array([[getattr(f, scores).mae for f in own] for own in folds])
            rows[row] = list(map(spread, errors.T))
    print_table(f"{city.name}, MAE", city.targets, rows)


def attacked(city: City, base: Base) -> None:
    rows = {}
    for label, start in (("Without a base", None), ("With one", base)):
        checkpoint = train(city, Settings(), CPU, base=start)
        model = checkpoint, Predictor.restore(checkpoint, CPU)
        for slack in (0, 1):
            tasks = report(*model, PgdRequest(tasks=list(city.targets), slack=slack)).tasks
            rows[f"{label}, slack {slack}"] = [f"{t.attacked.mae:.4g}" for t in tasks.values()]
    print_table(f"{city.name}, MAE under PGD", city.targets, rows)


def main(data: Path, seeds: int = 3) -> None:
    """DATA holds `counties`, `history` and `benchmarks`, a mirror of the benchmark files."""
    counties = [county(data / "counties" / name) for name in COUNTIES_0_1_0]
    twelve = pretrain(counties, BaseSettings(), CPU)
    short_histories(data, twelve)
    pair = [fetch_city(name, str(data / "benchmarks")) for name in ("manhattan", "chicago")]
    for city, other in (pair, pair[::-1]):
        bases = {f"From {other.name}": pretrain([other], BaseSettings(), CPU)}
        held_out(city, bases | {"From the twelve counties": twelve}, seeds)
    attacked(counties[0], pretrain(counties[1:], BaseSettings(), CPU))


if __name__ == "__main__":
    typer.run(main)
