"""Each model clean, under FGSM, PGD and noise, and retrained on noisy counts (Figure 8)."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from scipy.sparse import coo_array

from model.attacks.noise import PAPER_SHARES, poisson_noise
from model.attacks.report import report
from model.attacks.scope import Scope
from model.city import City
from model.city_format import load_city
from model.counts import Counts
from model.devices import pick_device
from model.land_use import land_use
from model.predictor import Predictor
from model.questions.land_use import LandUseRequest
from model.questions.robustness import (
    LAND_USE,
    FgsmRequest,
    NoiseRequest,
    PgdRequest,
    ReportRequest,
    target_tasks,
)
from model.settings import ABLATIONS, Device, Settings, settings_for
from training.trainer import train

PAPER = "eupas-paper"
COMPARED = ["eupas", PAPER, *(f"{PAPER}-no-{module}" for module in ABLATIONS), "mvure"]

Figures = dict[tuple[str, str], float]
"""By task and condition: MAE for a target, NMI for land use."""


def attacked(city: City, settings: Settings, device: torch.device, pgd: PgdRequest) -> Figures:
    checkpoint = train(city, settings, device)
    predictor = Predictor.restore(checkpoint, device)
    shared = {"seed": settings.seed, "k": pgd.k}
    requests: list[ReportRequest] = [
        FgsmRequest(epsilon=pgd.epsilon, **shared),
        pgd.model_copy(update=shared),
        NoiseRequest(steps=1, **shared),
    ]
    figures: Figures = {}
    for request in requests:
        for name, task in report(checkpoint, predictor, request).tasks.items():
            found = {"clean": task.clean}
            if request.method == "noise":
                found |= {
                    f"{t.source} {t.epsilon:.0%}": t.metrics for t in task.trials if t.epsilon
                }
            else:
                found[request.method.upper()] = task.attacked
            figures |= {(name, label): getattr(m, task.metric) for label, m in found.items()}
    return figures


def retrained(city: City, settings: Settings, device: torch.device, k: int | None) -> Figures:
    figures = {}
    for share in PAPER_SHARES:
        checkpoint = train(noisy_city(city, share, settings.seed), settings, device)
        label = f"retrained {share:.0%}"
        for name, target in target_tasks(city).items():
            figures[name, label] = checkpoint.evaluation.targets[target].random_folds.model.mae
        if (nmi := land_use(checkpoint, LandUseRequest(k=k)).nmi) is not None:
            figures[LAND_USE, label] = nmi
    return figures


def noisy_city(city: City, share: float, seed: int) -> City:
    generator = torch.Generator().manual_seed(seed)
    scope = Scope.of(city, Counts.of(city, torch.device("cpu")), None, None, generator)
    counts = scope.counts_at(poisson_noise(scope, share, generator).double())
    trips = coo_array((counts.trips.numpy(), tuple(counts.pairs.numpy())), city.trips.shape).tocsr()
    trips.eliminate_zeros()
    tables = {
        name: replace(t, counts=counts.values[name].numpy()) for name, t in city.tables.items()
    }
    return replace(city, trips=trips, tables=tables)


def print_tables(runs: dict[str, list[Figures]]) -> None:
    conditions = defaultdict(list)
    for task, condition in next(iter(runs.values()))[0]:
        conditions[task].append(condition)
    for task, labels in conditions.items():
        rows = {
            model: np.array([[run[task, label] for label in labels] for run in seeds])
            for model, seeds in runs.items()
        }
        for module in ("devcopy", "trickster"):
            if PAPER in rows and (without := f"{PAPER}-no-{module}") in rows:
                rows[f"with {module} minus without"] = rows[PAPER] - rows[without]
        digits, metric = (3, "NMI") if task == LAND_USE else (1, "MAE")
        print(f"\n| {task}, {metric} | {' | '.join(labels)} |\n|---|{'---:|' * len(labels)}")
        for model, values in rows.items():
            cells = (
                f"{x.mean():.{digits}f}" + (f" ± {x.std(ddof=1):.{digits}f}" if len(x) > 1 else "")
                for x in values.T
            )
            print(f"| {model} | {' | '.join(cells)} |")


def main(
    city: Path,
    device: Device = "auto",
    seeds: Annotated[int, typer.Option(min=1)] = 1,
    model: Annotated[list[str] | None, typer.Option(help="By default, all eight.")] = None,
    epochs: Annotated[int | None, typer.Option(help="By default, each model's own.")] = None,
    epsilon: float = 0.1,
    steps: int = 20,
    restarts: int = 2,
    retrain: Annotated[bool, typer.Option(help="Three more trainings per run.")] = True,
) -> None:
    """Print a table per task: the mean and standard deviation over seeds."""
    loaded, chosen = load_city(city), pick_device(device)
    k = len(set(loaded.districts) - {None}) if loaded.districts else None
    pgd = PgdRequest(epsilon=epsilon, steps=steps, restarts=restarts, k=k)
    runs = defaultdict(list)
    for name in model or COMPARED:
        for seed in range(seeds):
            typer.echo(f"{name}, seed {seed}", err=True)
            settings = settings_for(name, seed=seed, epochs=epochs)
            figures = attacked(loaded, settings, chosen, pgd)
            runs[name].append(figures | (retrained(loaded, settings, chosen, k) if retrain else {}))
    print(f"{loaded.name} on {chosen}, {seeds} seeds, epsilon {epsilon:g}, {steps} PGD steps")
    print_tables(runs)


if __name__ == "__main__":
    typer.run(main)
