"""Each model clean, under FGSM, PGD and noise, and retrained on noisy counts (Figure 8)."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
import typer
from scipy.sparse import coo_array

from benchmarks.markdown import print_table
from benchmarks.variants import Figures, Jobs, Only, Rows, over_seeds, settings_of, spread
from eupas.model.attacks.noise import PAPER_SHARES, poisson_noise
from eupas.model.attacks.report import report
from eupas.model.attacks.scope import Scope
from eupas.model.data.city import City
from eupas.model.data.counts import Counts
from eupas.model.devices import pick_device
from eupas.model.predictor import Predictor
from eupas.model.schemas.robustness import (
    LAND_USE,
    FgsmRequest,
    NoiseRequest,
    PgdRequest,
    ReportRequest,
    target_tasks,
)
from eupas.model.settings import ABLATIONS, Device, Settings
from eupas.model.storage.city import load_city
from eupas.training.fit.trainer import train

PAPER = "eupas-paper"
LABELS = [
    "eupas",
    *(f"eupas, defence={defence}" for defence in (0, 0.1)),
    PAPER,
    *(f"{PAPER}-no-{module}" for module in ABLATIONS),
    "mvure",
]


def measure(city: City, device: Device, pgd: PgdRequest, label: str, seed: int) -> Figures:
    """By task and condition: MAE for a target, NMI for land use."""
    settings, chosen = settings_of(label, seed), pick_device(device)
    return attacked(city, settings, chosen, pgd) | retrained(city, settings, chosen)


def attacked(city: City, settings: Settings, device: torch.device, pgd: PgdRequest) -> Figures:
    checkpoint = train(city, settings, device)
    predictor = Predictor.restore(checkpoint, device)
    shared = {"seed": settings.seed, "k": checkpoint.evaluation.clusters}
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


def retrained(city: City, settings: Settings, device: torch.device) -> Figures:
    figures = {}
    for share in PAPER_SHARES:
        checkpoint = train(noisy_city(city, share, settings.seed), settings, device)
        label = f"retrained {share:.0%}"
        for name, target in target_tasks(city).items():
            figures[name, label] = checkpoint.evaluation.targets[target].random_folds.model.mae
        if land_use := checkpoint.evaluation.land_use:
            figures[LAND_USE, label] = land_use.nmi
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


def print_tables(rows: Rows) -> None:
    keys = list(next(iter(rows.values())))
    for module in ("devcopy", "trickster"):
        if PAPER in rows and (without := rows.get(f"{PAPER}-no-{module}")):
            rows[f"with {module} minus without"] = {k: rows[PAPER][k] - without[k] for k in keys}
    for task in dict.fromkeys(task for task, _ in keys):
        conditions = [condition for name, condition in keys if name == task]
        cells = {label: [spread(row[task, c]) for c in conditions] for label, row in rows.items()}
        print_table(f"{task}, {'NMI' if task == LAND_USE else 'MAE'}", conditions, cells)


def main(
    city: Path,
    device: Device = "auto",
    seeds: int = 5,
    jobs: Jobs = -1,
    only: Only = None,
    epsilon: float = 0.1,
    steps: int = 20,
    restarts: int = 2,
) -> None:
    """Print a table per task: the mean and standard deviation over seeds."""
    pgd = PgdRequest(epsilon=epsilon, steps=steps, restarts=restarts)
    run = partial(measure, load_city(city), device, pgd)
    print_tables(over_seeds(run, only or LABELS, seeds, jobs))


if __name__ == "__main__":
    typer.run(main)
