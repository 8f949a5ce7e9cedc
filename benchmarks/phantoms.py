"""Made-up records, errors in the recorded targets, and the certified bound, on real cities."""

from pathlib import Path

import numpy as np
import torch
import typer

from benchmarks.markdown import print_table
from benchmarks.real_cities import new_york
from benchmarks.variants import number, settings_of
from eupas.model.attacks.pgd import SignGradient
from eupas.model.attacks.report import report
from eupas.model.attacks.scope import Scope
from eupas.model.attacks.tasks import TargetTask
from eupas.model.certify.report import certify
from eupas.model.predictor import Predictor
from eupas.model.schemas.certificate import CertifyRequest
from eupas.model.schemas.robustness import PgdRequest
from eupas.model.storage.checkpoint import Checkpoint
from eupas.model.trained import TrainedModel
from eupas.training.datasets.benchmarks import fetch_city
from eupas.training.fit.trainer import train
from tests.model.records.refits import claimed_and_refitted

CPU = torch.device("cpu")
Model = tuple[Checkpoint, Predictor]


def phantom_figures(model: Model, other: Model) -> list[str]:
    """Crime MAE. The last is under the counts that were worst for the other model."""
    usual, long = (
        report(*model, PgdRequest(tasks=["crime"], slack=1, steps=steps, restarts=restarts))
        for steps, restarts in ((30, 1), (100, 3))
    )
    crime = usual.tasks["crime"]
    search = next(trial.metrics for trial in crime.trials if trial.source == "search")
    scores = crime.clean, crime.attacked, long.tasks["crime"].attacked, search
    return [number(mae) for mae in (*(s.mae for s in scores), transferred(other, model))]


def transferred(source: Model, to: Model) -> float:
    scope = Scope.of(source[0].city, source[1].counts, None, None, torch.Generator())
    budget, losses = scope.budget(0.1, 1), TargetTask(TrainedModel(*source), "crime").losses
    attack = SignGradient(lambda point: source[1](scope.counts_at(point)), budget, losses)
    worst = attack.best(attack.iterates(attack.fgsm(), 30, 2)).position
    answer = to[1](scope.counts_at(budget.at(worst)))
    return TargetTask(TrainedModel(*to), "crime").assess(answer).harm


def certified_figures(model: Model) -> list[str]:
    cells = []
    for epsilon in (0.02, 0.05, 0.1):
        found = certify(*model, CertifyRequest(epsilon=epsilon, targets=["crime"])).targets["crime"]
        cells.append(
            f"{number(found.attacked_mae)} / {number(found.certified_mae)} / {found.outside}"
        )
    return cells


def refit_figures(model: Model) -> list[str]:
    """The refit's move over the closed form's, for ten regions each way: median, least, most."""
    rows, cells = np.linspace(0, len(model[0].city) - 1, 10).astype(int).tolist(), []
    for threat in ((0.1, 0), (0, 1), (0, 5)):
        claimed, refitted = claimed_and_refitted(*model, "crime", rows, *threat)
        cells.append(
            "{:.2f} ({:.2f} to {:.2f})".format(*np.quantile(refitted / claimed, [0.5, 0, 1]))
        )
    return cells


def main(data: Path) -> None:
    """DATA holds `benchmarks`, a mirror of the benchmark files, and `samples/nyc`."""
    cities = [fetch_city(name, str(data / "benchmarks")) for name in ("manhattan", "chicago")]
    phantoms, certified, refits = {}, {}, {}
    for city in (*cities, new_york(data / "samples" / "nyc")):
        labels = "eupas", "eupas, resist_phantoms=false"
        checkpoints = (train(city, settings_of(label, 0), CPU) for label in labels)
        models = [(checkpoint, Predictor.restore(checkpoint, CPU)) for checkpoint in checkpoints]
        for label, model, other in zip(labels, models, models[::-1], strict=True):
            phantoms[f"{city.name}: {label}"] = phantom_figures(model, other)
        certified[city.name], refits[city.name] = (
            certified_figures(models[0]),
            refit_figures(models[0]),
        )
    attacks = "Clean", "30 steps", "100 steps, 3 restarts", "No gradient", "Transferred"
    print_table("Crime MAE, slack 1", attacks, phantoms)
    print_table("PGD / certified / outside", ["0.02", "0.05", "0.1"], certified)
    print_table("Refit over closed form", ["epsilon 0.1", "1 wrong", "5 wrong"], refits)


if __name__ == "__main__":
    typer.run(main)
