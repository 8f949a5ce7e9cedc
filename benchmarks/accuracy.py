"""The accuracy comparison on Manhattan and Chicago: five unshuffled folds, several seeds."""

import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from joblib import Parallel, delayed
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

from benchmarks.accuracy_report import Results, draw_chart, print_report
from benchmarks.probes import BASELINES, PROBES, probe
from eupas.commands.cities import Mirror
from model.arrays import Array
from model.city import City
from model.clustering import cluster
from model.devices import pick_device
from model.scores import Evaluation, agreement, score
from model.settings import MODELS, Device, settings_for
from training.benchmark_cities import fetch_city
from training.folds import random_folds
from training.trainer import train

K = 12
RESHUFFLED = "eupas, shuffled folds"
Variant = tuple[str, dict[str, Any]]
VARIANTS: dict[str, Variant] = {name: (name, {}) for name in MODELS} | {RESHUFFLED: ("eupas", {})}
for change in (
    "head=counts",
    "head=embedding",
    "summary_weight=0",
    "defence=0",
    "exact_regions=128",
):
    VARIANTS[f"eupas, {change}"] = ("eupas", dict([change.split("=")]))
SWEEP: dict[str, Variant] = {
    f"eupas-paper, {name}={value}": ("eupas-paper", {name: value})
    for name, values in {"tau": (0.5, 2, 6), "alpha": (0.7, 0.95), "beta": (0.05, 0.5)}.items()
    for value in values
}

Figures = dict[tuple[str, ...], float]


def measure(city: City, label: str, seed: int, device: Device) -> Figures:
    if label in BASELINES:
        return embedding_figures(city, BASELINES[label](city, seed))
    model, changes = (VARIANTS | SWEEP)[label]
    city = replace(city, benchmark=label != RESHUFFLED)
    checkpoint = train(city, settings_for(model, seed=seed, **changes), pick_device(device))
    return served_figures(checkpoint.evaluation) | embedding_figures(city, checkpoint.embeddings)


def served_figures(evaluation: Evaluation) -> Figures:
    figures: Figures = {}
    for name, target in evaluation.targets.items():
        for folds, comparison in (
            ("folds", target.random_folds),
            ("spatial", target.spatial_folds),
        ):
            for method, scores in comparison:
                figures |= {(folds, method, name, metric): value for metric, value in scores}
        figures["coverage", name] = target.coverage
    return figures


def embedding_figures(city: City, embeddings: Array) -> Figures:
    figures: Figures = {
        (kind, name): score(y, probe(kind, embeddings, y, fold)).mae
        for kind in PROBES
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
    jobs: Annotated[int, typer.Option(help="Processes. -1 is one per core.")] = -1,
    only: Annotated[list[str] | None, typer.Option(help="Row labels. By default, all.")] = None,
    chart: Annotated[Path | None, typer.Option(help="Draw the README's chart here.")] = None,
) -> None:
    cities = {name: fetch_city(name, mirror) for name in ("manhattan", "chicago")}
    runs = [
        (name, label, seed)
        for name in cities
        for label in [*VARIANTS, *BASELINES, *(SWEEP if name == "manhattan" else ())]
        for seed in range(seeds)
        if not only or label in only
    ]
    work = (delayed(measure)(cities[name], label, seed, device) for name, label, seed in runs)
    measured = Parallel(jobs, return_as="generator")(work)
    results: Results = defaultdict(lambda: defaultdict(dict))
    for (name, label, seed), figures in zip(runs, measured, strict=True):
        print(f"{name}: {label}, seed {seed}", file=sys.stderr)
        row = results[name][label]
        row |= {key: np.append(row.get(key, []), value) for key, value in figures.items()}
    print_report(results)
    if chart:
        draw_chart(results, chart)


if __name__ == "__main__":
    typer.run(main)
