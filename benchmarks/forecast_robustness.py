"""What tampering with a history does to its forecasts and hot spots: forecast-robustness.md."""

from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import Annotated
from unittest.mock import patch

import numpy as np
import torch
import typer

from benchmarks.markdown import print_table
from benchmarks.real_cities import PANELS, built
from eupas.model.attacks.forecasts import run
from eupas.model.attacks.forecasts.origin import origins
from eupas.model.attacks.report import report
from eupas.model.attacks.trials import Outcome
from eupas.model.data.city import City
from eupas.model.forecast.forecaster import Forecaster
from eupas.model.predictor import Predictor
from eupas.model.schemas.base import no_progress
from eupas.model.schemas.report import Flips, ForecastReport
from eupas.model.schemas.robustness import (
    FgsmRequest,
    NoiseRequest,
    PgdRequest,
    ReportRequest,
    forecast_tasks,
)
from eupas.model.settings import settings_for
from eupas.model.trained import TrainedModel
from eupas.training.datasets.synthetic import generate_city
from eupas.training.fit.trainer import train

CPU = torch.device("cpu")
CITIES = ["St. Louis tracts", "Chicago cells"]
Reports = dict[str, ForecastReport]


def trained(city: City) -> TrainedModel:
    checkpoint = train(city, settings_for("eupas"), CPU)
    return TrainedModel(checkpoint, Predictor.restore(checkpoint, CPU))


def timed(model: TrainedModel, request: ReportRequest) -> tuple[Reports, str]:
    request = request.model_copy(update={"tasks": list(forecast_tasks(model.checkpoint.city))})
    start = perf_counter()
    found = report(model.checkpoint, model.predictor, request).forecasts
    return found, f"{perf_counter() - start:.1f}"


def refitted(model: TrainedModel, request: PgdRequest) -> list[float]:
    """Each target's deviance, with the forecaster fitted again on the history that PGD left."""
    city, predictor = model.checkpoint.city, model.predictor
    names, places = list(city.histories), predictor.places(predictor.counts)
    forecasters = predictor.weights.forecasters.backtest(names[0])
    everywhere, found = torch.ones(len(city), dtype=torch.bool), {name: [] for name in names}
    for origin in origins(model.checkpoint, forecasters, places, names, everywhere, False):
        for k, result in run.attack_origin(origin, request, no_progress).items():
            point = Outcome.of(result.found, request).attacked.point
            panel = replace(origin.cells.panel, values=point)
            mean = Forecaster.fit(panel, places, origin.clean.shape[2])(panel, places)
            found[names[k]].append(origin.truths[k].assess((mean - origin.clean)[k].numpy()).harm)
    return [float(np.mean(each)) for each in found.values()]


def print_attacks(label: str, model: TrainedModel) -> Reports:
    def row(found: Reports, seconds: str, source: str) -> list[str]:
        trials = [
            next(t for t in f.trials if (t.source, t.epsilon) == (source, 0.1)).metrics
            for f in found.values()
        ]
        aimed = [f.most_top_changed for f in found.values()]
        changed = aimed if source == "gradient" else [t.top_changed for t in trials]
        return [*(f"{t.deviance:.2f}" for t in trials), f"{np.mean(changed):.1f}", seconds]

    pgd, noise = timed(model, PgdRequest()), timed(model, NoiseRequest(nearest=0))
    slack = timed(model, PgdRequest(slack=1, nearest=0))
    with patch.object(run, "MAX_ATTACKS", 1):
        together = timed(model, PgdRequest(nearest=0))
    rows = {
        "Untouched": [*(f"{f.clean.deviance:.2f}" for f in pgd[0].values()), "0", ""],
        "Poisson noise": row(*noise, "poisson"),
        "Lost reports": row(*noise, "lost"),
        "Random control": row(pgd[0], "", "random"),
        "Search control": row(pgd[0], "", "search"),
        "FGSM": row(*timed(model, FgsmRequest(nearest=0)), "gradient"),
        "PGD": row(*pgd, "gradient"),
        "PGD, 12 steps": row(*timed(model, PgdRequest(steps=12, nearest=0)), "gradient"),
        "PGD, one attack on all targets": row(*together, "gradient"),
        "PGD, then refitted": [*(f"{d:.2f}" for d in refitted(model, PgdRequest())), "", ""],
        "Search control, `slack` 1": row(slack[0], "", "search"),
        "PGD, `slack` 1": row(*slack, "gradient"),
    }
    print_table(label, [*map(str.lower, pgd[0]), "Top 10 changed", "Seconds"], rows)
    return pgd[0]


def fewest(flips: Flips | None) -> list[str]:
    sides = (flips.on, flips.off) if flips else ([], [])
    return [str(side[0].reports) if side and side[0].reports else "-" for side in sides]


def print_flips(label: str, model: TrainedModel, found: Reports, wider: int) -> None:
    many = timed(model, FgsmRequest(epsilon=0, nearest=wider))[0]
    rows = {
        name.lower(): [
            str(f.hot_spots.listed if f.hot_spots else "-"),
            *fewest(f.hot_spots),
            *fewest(many[name].hot_spots),
            *fewest(f.top_flips),
        ]
        for name, f in found.items()
    }
    further = [f"{side}, `nearest` {wider}" for side in ("On", "Off")]
    print_table(label, ["Hot spots", "On", "Off", *further, "Into top 10", "Out"], rows)


def main(
    data: Path,
    city: Annotated[list[str] | None, typer.Option(help=", ".join(PANELS))] = None,
    wider: Annotated[int, typer.Option(help="A larger `nearest`, to check the default.")] = 30,
    generated: Annotated[int, typer.Option(help="Also time a city of so many regions.")] = 10_000,
) -> None:
    for label in city or CITIES:
        model = trained(built(PANELS[label][0], data))
        print_flips(label, model, print_attacks(label, model), wider)
    if generated:
        model = trained(generate_city(generated, history=True))
        requests = FgsmRequest(), PgdRequest(), NoiseRequest()
        rows = {request.method: [timed(model, request)[1]] for request in requests}
        print_table(f"{generated:,} generated regions", ["Seconds"], rows)


if __name__ == "__main__":
    typer.run(main)
