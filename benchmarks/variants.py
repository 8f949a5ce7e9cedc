"""Runs of model variants over seeds. A label such as "eupas, defence=0" names one variant."""

import sys
from collections.abc import Callable, Hashable, Iterable
from typing import Annotated

import numpy as np
import typer
from joblib import Parallel, delayed

from eupas.model.arrays import Floats
from eupas.model.settings import Settings, settings_for

Figures = dict[Hashable, float]
Rows = dict[str, dict[Hashable, Floats]]
"""By label and figure: a value for each seed."""

Jobs = Annotated[int, typer.Option(help="Processes. -1 is one per core.")]
Only = Annotated[list[str] | None, typer.Option(help="Row labels. By default, all.")]


def settings_of(label: str, seed: int) -> Settings:
    model, *notes = label.split(", ")
    return settings_for(model, seed=seed, **dict(note.split("=") for note in notes if "=" in note))


def over_seeds(
    measure: Callable[[str, int], Figures], labels: Iterable[str], seeds: int, jobs: int
) -> Rows:
    runs = [(label, seed) for label in labels for seed in range(seeds)]
    measured = Parallel(jobs, return_as="generator")(delayed(measure)(*run) for run in runs)
    rows: Rows = {}
    for (label, seed), figures in zip(runs, measured, strict=True):
        print(f"{label}, seed {seed}", file=sys.stderr)
        row = rows.setdefault(label, {})
        row |= {key: np.append(row.get(key, []), value) for key, value in figures.items()}
    return rows


def number(value: float) -> str:
    return f"{value:.{3 if abs(value) < 10 else 1 if value < 1000 else 0}f}"


def spread(values: Floats) -> str:
    """The mean, and the standard deviation over seeds if they differ."""
    mean = number(values.mean())
    deviation = values.std(ddof=1) if len(values) > 1 else 0
    return f"{mean} ± {deviation:.{len(mean.partition('.')[2])}f}" if deviation > 1e-4 else mean
