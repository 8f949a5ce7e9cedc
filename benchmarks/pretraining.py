"""A base from eleven US counties, in the twelfth: with all its tracts known, twenty, or none."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import typer
from joblib import Parallel, delayed

from benchmarks import boosted_trees
from benchmarks.markdown import print_table
from benchmarks.published import COUNTIES_0_1_0
from benchmarks.real_cities import CENSUS, county
from benchmarks.variants import Jobs, number
from eupas.model.arrays import Floats
from eupas.model.data.city import City
from eupas.model.devices import pick_device
from eupas.model.settings import BaseSettings, Device, Settings
from eupas.model.storage.base import Base
from eupas.training.fit.trainer import train
from eupas.training.transfer.pretraining import pretrain

KNOWN = 20
BASELINES = {"All": "release 0.1.0", "20": "boosted trees", "None": "boosted trees"}
Figures = dict[tuple[str, str], Floats]


def surveys(city: City, draws: int) -> list[City]:
    """The city with all but a few tracts' values hidden."""
    complete = np.flatnonzero(~np.isnan(city.observed).any(1))
    found = []
    for seed in range(draws):
        rows = np.random.default_rng(seed).choice(complete, KNOWN, replace=False)
        shown = np.isin(np.arange(len(city)), rows)
        hidden = {name: np.where(shown, y, np.nan) for name, y in city.targets.items()}
        found.append(replace(city, targets=hidden))
    return found


def with_base(city: City, base: Base, draws: int, device: Device) -> Figures:
    def scores(seen: City, base: Base | None) -> tuple[Floats, Floats]:
        trained = train(seen, Settings(), pick_device(device), base=base)
        y, e = city.observed, trained.estimates
        assert list(trained.city.targets) == list(city.targets)
        scored = ~np.isnan(y) & (
            np.isnan(seen.observed) if seen.targets and seen is not city else True
        )
        inside = (e.lower <= y) & (y <= e.upper)
        return abs(e.median - y).mean(0, where=scored), inside.mean(0, where=scored)

    found: Figures = {}
    cases = {"All": [city], "20": surveys(city, draws), "None": [replace(city, targets={})]}
    for case, seen in cases.items():
        mae, coverage = np.mean([scores(each, base) for each in seen], 0)
        found[case, "with the base"], found[case, "coverage"] = mae, coverage
        if seen[0].targets:
            found[case, "without it"] = np.mean([scores(each, None)[0] for each in seen], 0)
    return found


def with_trees(city: City, others: list[City], draws: int) -> Figures:
    guesses = [boosted_trees.transferred(others, city, target) for target in city.targets]
    errors = []
    for seen in surveys(city, draws):
        corrected = map(boosted_trees.corrected, [city] * len(guesses), guesses, seen.observed.T)
        gaps = abs(np.column_stack(list(corrected)) - city.observed)
        errors.append(np.nanmean(np.where(np.isnan(seen.observed), gaps, np.nan), 0))
    alone = np.nanmean(abs(np.column_stack(guesses) - city.observed), 0)
    return {("20", BASELINES["20"]): np.mean(errors, 0), ("None", BASELINES["None"]): alone}


def measure(cities: list[City], city: City, draws: int, seed: int, device: Device) -> Figures:
    others = [other for other in cities if other.name != city.name]
    base = pretrain(others, BaseSettings(seed=seed), pick_device(device))
    released = {("All", BASELINES["All"]): np.array(COUNTIES_0_1_0[city.name])}
    return with_base(city, base, draws, device) | with_trees(city, others, draws) | released


def report(rows: list[Figures]) -> None:
    means = {key: np.mean([row[key] for row in rows], 0) for key in rows[0]}
    for case, baseline in BASELINES.items():
        own = {method: map(number, x) for (known, method), x in means.items() if known == case}
        print_table(f"{case} known", CENSUS, own)
        ratio = (means[case, "with the base"] / means[case, baseline]).mean()
        coverage = means[case, "coverage"].mean()
        print(f"\nMean ratio to {baseline}: {ratio:.3f}. Coverage: {coverage:.1%}.")


def main(
    folder: Path, draws: int = 4, seed: int = 0, device: Device = "cpu", jobs: Jobs = -1
) -> None:
    cities = [county(folder / name) for name in COUNTIES_0_1_0]
    report(Parallel(jobs)(delayed(measure)(cities, city, draws, seed, device) for city in cities))


if __name__ == "__main__":
    typer.run(main)
