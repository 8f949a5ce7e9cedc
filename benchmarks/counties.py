"""Census values in twelve US counties: five shuffled folds, beside release 0.1.0."""

from functools import partial
from pathlib import Path

import numpy as np
import typer

from benchmarks.markdown import print_table
from benchmarks.published import COUNTIES_0_1_0
from benchmarks.real_cities import CENSUS, county
from benchmarks.variants import Figures, Jobs, Only, number, over_seeds, settings_of
from eupas.model.devices import pick_device
from eupas.model.settings import Device
from eupas.training.fit.trainer import train


def measure(folder: Path, device: Device, label: str, seed: int) -> Figures:
    """Means over the counties."""
    rows = []
    for name, released in COUNTIES_0_1_0.items():
        trained = train(county(folder / name), settings_of(label, seed), pick_device(device))
        rows.append(
            [
                (t.random_folds.model.mae, t.random_folds.ridge.mae, before, t.coverage)
                for t, before in zip(trained.evaluation.targets.values(), released, strict=True)
            ]
        )
    model, ridge, before, coverage = np.transpose(rows)
    figures = {
        "MAE": model,
        "Plain ridge": ridge,
        "Release 0.1.0": before,
        "Ratio to 0.1.0": model / before,
        "Coverage": coverage,
    }
    return {name: values.mean(1) for name, values in figures.items()}


def main(
    folder: Path, seeds: int = 2, device: Device = "cpu", jobs: Jobs = -1, only: Only = None
) -> None:
    rows = over_seeds(partial(measure, folder, device), only or ["eupas"], seeds, jobs)
    for label, row in rows.items():
        means = {name: values.reshape(seeds, -1).mean(0) for name, values in row.items()}
        print_table(label, CENSUS, {name: map(number, x) for name, x in means.items()})
        print(f"\nMean ratio: {means['Ratio to 0.1.0'].mean():.3f}")


if __name__ == "__main__":
    typer.run(main)
