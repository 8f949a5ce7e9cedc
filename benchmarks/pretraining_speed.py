"""Whole commands: pretraining on more and more cities, and training with and without a base."""

from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import typer

from benchmarks.commands import eupas
from benchmarks.markdown import print_table
from benchmarks.published import COUNTIES_0_1_0
from benchmarks.real_cities import county
from eupas.model.data.city import City
from eupas.model.storage.city import save_city
from eupas.training.datasets.synthetic import generate_city


def with_targets(city: City, targets: int) -> City:
    rates = np.outer(np.arange(1, targets + 1) / 10, city.targets["crime"])
    values = np.random.default_rng(0).poisson(rates).astype(float)
    return replace(city, targets={f"offence {n}": y for n, y in enumerate(values)})


def main(folder: Path, runs: int = 3, device: str = "cpu") -> None:
    """FOLDER holds the twelve counties."""
    with TemporaryDirectory() as scratch:
        base, options = Path(scratch, "base"), ("--device", device)

        def saved(city: City, name: object) -> Path:
            save_city(city, path := Path(scratch, f"city {name}"))
            return path

        counties = [saved(county(folder / name), name) for name in COUNTIES_0_1_0]
        towns = [saved(generate_city(300, seed), seed) for seed in range(1, 201)]
        sets = {"Twelve counties": counties, "10 generated": towns[:10], "200 generated": towns}
        costs = {name: eupas("pretrain", *own, "-o", base, *options) for name, own in sets.items()}
        print_table("Pretraining", ["Cost"], {name: [str(cost)] for name, cost in costs.items()})

        many = [saved(with_targets(generate_city(200, n), 20), f"many {n}") for n in range(4)]
        cases = {
            "A county, 4 targets": (counties[0], counties[1:], runs),
            "200 regions, 20 targets": (many[0], many[1:], 1),
            "10,000 regions, 2 targets": (saved(generate_city(10_000), "large"), towns[:3], 1),
        }
        rows = {}
        for name, (city, others, repeats) in cases.items():
            eupas("pretrain", *others, "-o", base, *options)
            command = "train", city, "-o", Path(scratch, "checkpoint"), *options
            alone, based = (
                median(eupas(*command, *start).seconds for _ in range(repeats))
                for start in ((), ("--from", base))
            )
            rows[name] = [f"{alone:.1f}", f"{based:.1f}", f"{based / alone:.2f}"]
        print_table("Training, seconds", ["Alone", "From a base", "Ratio"], rows)


if __name__ == "__main__":
    typer.run(main)
