"""The accuracy comparison on Manhattan and Chicago: five unshuffled folds, several seeds."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

from benchmarks.accuracy_report import draw_chart, print_report
from benchmarks.embeddings import BASELINES, REGRESSORS, regress
from benchmarks.variants import Figures, Jobs, Only, over_seeds, settings_of
from eupas.commands.cities import Mirror
from eupas.model.analysis.clustering import cluster
from eupas.model.analysis.scores import agreement, score
from eupas.model.arrays import Array
from eupas.model.data.city import City
from eupas.model.devices import pick_device
from eupas.model.schemas.evaluation import Evaluation
from eupas.model.settings import MODELS, Device
from eupas.training.datasets.benchmarks import fetch_city
from eupas.training.evaluate.folds import random_folds
from eupas.training.fit.trainer import train

K = 12
RESHUFFLED = "eupas, shuffled folds"
CHANGES = ("head=counts", "head=embedding", "summary_weight=0", "defence=0", "exact_regions=128")
LABELS = [*MODELS, RESHUFFLED, *(f"eupas, {change}" for change in CHANGES), *BASELINES]
SWEEP = [
    f"eupas-paper, {name}={value}"
    for name, values in {"tau": (0.5, 2, 6), "alpha": (0.7, 0.95), "beta": (0.05, 0.5)}.items()
    for value in values
]


def measure(city: City, device: Device, label: str, seed: int) -> Figures:
    if label in BASELINES:
        return embedding_figures(city, BASELINES[label](city, seed))
    city = replace(city, benchmark=label != RESHUFFLED)
    checkpoint = train(city, settings_of(label, seed), pick_device(device))
    return served_figures(checkpoint.evaluation) | embedding_figures(city, checkpoint.embeddings)


def served_figures(evaluation: Evaluation) -> Figures:
    figures: Figures = {}
    for name, target in evaluation.targets.items():
        for folds, comparison in (
            ("folds", target.random_folds),
            ("spatial", target.spatial_folds),
        ):
            for method, scores in comparison:
                figures |= {(folds, method, name, metric): value for metric, value in scores or ()}
        figures["coverage", name] = target.coverage
    return figures


def embedding_figures(city: City, embeddings: Array) -> Figures:
    figures: Figures = {
        (kind, name): score(y, regress(kind, embeddings, y, fold)).mae
        for kind in REGRESSORS
        for (name, y), fold in zip(city.targets.items(), random_folds(city).T, strict=True)
    }
    if city.districts:
        clusterings = {
            "clusters": cluster(embeddings, city, K),
            "contiguous": cluster(embeddings, city, K, contiguous=True),
            "k-means": KMeans(K, n_init=10, random_state=0).fit_predict(normalize(embeddings)),
        }
        for kind, labels in clusterings.items():
            figures |= {(kind, metric): x for metric, x in agreement(city.districts, labels)}
    return figures


def main(
    mirror: Mirror = None,
    seeds: int = 5,
    device: Device = "cpu",
    jobs: Jobs = -1,
    only: Only = None,
    chart: Annotated[Path | None, typer.Option(help="Draw the README's chart here.")] = None,
) -> None:
    results = {
        name: over_seeds(
            partial(measure, fetch_city(name, mirror), device), only or labels, seeds, jobs
        )
        for name, labels in (("manhattan", LABELS + SWEEP), ("chicago", LABELS))
    }
    print_report(results)
    if chart:
        draw_chart(results, chart)


if __name__ == "__main__":
    typer.run(main)
