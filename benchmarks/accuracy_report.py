"""The accuracy benchmark's tables and chart."""

from collections.abc import Hashable
from pathlib import Path

import matplotlib.pyplot as plt

from benchmarks.markdown import print_table
from benchmarks.published import PUBLISHED
from benchmarks.variants import Rows, number, spread
from eupas.model.arrays import Floats

TARGETS = {"crime": "Crime", "checkin": "Check-in", "service_calls": "Service calls"}
PLAIN = {"ridge": "plain ridge", "neighbours_mean": "neighbours' mean", "mean": "mean"}
CLUSTERINGS = ("clusters", "contiguous", "k-means")


def print_report(results: dict[str, Rows]) -> None:
    for city, rows in results.items():
        trained = {label: row for label, row in rows.items() if ("coverage", "crime") in row}
        for folds in ("folds", "spatial"):
            served = {label: _scores(row, folds, "model") for label, row in trained.items()}
            for method, label in PLAIN.items() if "eupas" in rows else ():
                served[label] = _scores(rows["eupas"], folds, method)
            for paper, figures in PUBLISHED[city].items() if folds == "folds" else ():
                served[f"{paper}, as published"] = [_printed(figures, name) for name in TARGETS]
            print_table(f"{city}, {folds}: MAE / RMSE / R²", TARGETS.values(), served)
        coverage = {
            k: [number(row["coverage", t].mean()) for t in TARGETS] for k, row in trained.items()
        }
        print_table(f"{city}, interval coverage", TARGETS.values(), coverage)
        columns = [(kind, name) for kind in ("Ridge", "Lasso") for name in TARGETS]
        probed = {label: [spread(row[key]) for key in columns] for label, row in rows.items()}
        print_table(
            f"{city}, embedding alone: MAE", [f"{k}: {TARGETS[t]}" for k, t in columns], probed
        )
        if land_use := {
            label: [f"{spread(row[k, 'nmi'])} / {spread(row[k, 'ari'])}" for k in CLUSTERINGS]
            for label, row in rows.items()
            if ("clusters", "nmi") in row
        }:
            for paper, figures in PUBLISHED[city].items():
                if "land use" in figures:
                    land_use[f"{paper}, as published"] = ["", "", _printed(figures, "land use")]
            print_table(f"{city}, land use: NMI / ARI", CLUSTERINGS, land_use)


def draw_chart(results: dict[str, Rows], path: Path) -> None:
    figure, grid = plt.subplots(2, 3, figsize=(10, 4.2), height_ratios=[7, 4], layout="constrained")
    for (city, rows), panels in zip(results.items(), grid, strict=True):
        for (target, title), panel in zip(TARGETS.items(), panels, strict=True):
            bars = {f"{k} (paper)": v[target][0] for k, v in PUBLISHED[city].items() if target in v}
            for method, label in (("ridge", "plain ridge"), ("model", "this project")):
                bars[label] = rows["eupas"]["folds", method, target, "mae"].mean()
            colours = ["#b9c0c9"] * (len(bars) - 2) + ["#7d8896", "#0b6e99"]
            drawn = panel.barh(list(bars), list(bars.values()), color=colours)
            panel.bar_label(drawn, [number(value) for value in bars.values()], padding=3, size=9)
            panel.set_title(f"{city.title()}: {title.lower()}", loc="left", size=10, weight="bold")
            panel.set(xticks=[], xlim=(0, 1.2 * max(bars.values())))
            panel.tick_params(length=0, labelsize=9)
            panel.spines[:].set_visible(False)
            panel.invert_yaxis()
    figure.supxlabel("Mean absolute error on held-out regions. Shorter is better.", size=9)
    figure.savefig(path, dpi=110)


def _scores(row: dict[Hashable, Floats], folds: str, method: str) -> list[str]:
    cells = ([row[folds, method, name, m] for m in ("mae", "rmse", "r2")] for name in TARGETS)
    return [
        f"{spread(mae)} / {number(rmse.mean())} / {number(r2.mean())}" for mae, rmse, r2 in cells
    ]


def _printed(figures: dict[str, tuple[float, ...]], name: str) -> str:
    return " / ".join(f"{value:g}" for value in figures.get(name, ()))
