"""Plots of a backtest, a region's history and an attack. Each takes and returns matplotlib axes."""

from typing import TYPE_CHECKING, Any

import numpy as np

from eupas.client.extras import optional
from eupas.client.methods import Id, QuestionMethods
from eupas.client.summaries import METRICS, methods_of
from eupas.model.errors import ArgumentError, EupasError, not_found
from eupas.model.schemas.report import Report
from eupas.model.schemas.summary import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MODEL, _AHEAD, _PLAIN, _RECORDED = "#0072b2", "#d55e00", "#999999", "#333333"
_CONTROLS = {
    "random": "Random changes",
    "search": "Search without gradients",
    "poisson": "Poisson noise",
    "lost": "Lost records",
}


def plot_backtest(model: QuestionMethods, target: str, *, ax: "Axes | None" = None) -> "Axes":
    """The error of the forecasts of past periods, beside plain methods. `model` may be a client."""
    card = _checked(model).model()
    if target not in card.targets:
        raise not_found("target", str(target), card.targets)
    if target in card.transferred:
        raise EupasError(f"Target {target!r} has no backtest, since it is transferred from a base.")
    if not (backtest := card.evaluation.targets[target].backtest):
        why = "its history is too short" if target in card.histories else "it has no `time`"
        raise EupasError(f"Target {target!r} has no backtest, since {why}.")
    ax, methods = _axes(ax, (7, 2.6)), methods_of(backtest)
    deviances = [scores.deviance for scores in methods.values()]
    bars = ax.barh(list(methods), deviances, color=[_MODEL, _PLAIN, _PLAIN], height=0.6)
    ax.bar_label(bars, [f"{s.deviance:.4g} (MAE {s.mae:.3g})" for s in methods.values()], padding=4)
    ax.set_xlim(0, 1.4 * max(deviances) or 1)
    ax.set_ylim(len(methods) - 0.5, -0.5)
    span = f"{backtest.horizon}-{backtest.period} forecasts from {backtest.origins[0]}"
    _label(ax, f"{target}: backtest of {span}", "Mean Poisson deviance (lower is better)", "")
    return ax


def plot_history(
    model: QuestionMethods,
    target: str,
    region_id: Id,
    horizon: int = 3,
    *,
    ax: "Axes | None" = None,
) -> "Axes":
    """A region's counts, with the backtest's forecasts and those of the next `horizon` periods."""
    found = _checked(model).history(target, region_id)
    ahead = model.forecast(target, region_id, horizon).forecasts if horizon != 0 else []
    name = model.region(region_id).name or f"region {found.region_id}"
    ax, periods = _axes(ax, (8, 3.6)), found.history
    recorded = [period.observed for period in periods]
    ax.plot(_days(periods), recorded, color=_RECORDED, linewidth=1, label="Recorded")
    if tested := [period for period in periods if period.prediction is not None]:
        _forecasts(ax, tested, _MODEL, "Backtest")
    if ahead:
        _forecasts(ax, ahead, _AHEAD, "Forecast")
    ax.set_ylim(bottom=min(0, *recorded))
    dates = optional("matplotlib.dates", "Plots")
    ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(ax.xaxis.get_major_locator()))
    _label(ax, f"{target} in {name}, with 90% intervals", "", f"Count per {found.period}")
    ax.legend(frameon=False, ncols=3)
    return ax


def plot_attack(report: Report, task: str | None = None, *, ax: "Axes | None" = None) -> "Axes":
    """How a task's score worsens as epsilon grows. By default, the report's first task."""
    if not isinstance(report, Report):
        raise ArgumentError(f"report: Give one from `robustness`, and not {type(report).__name__}.")
    tasks = report.all_tasks()
    task = next(iter(tasks)) if task is None else task
    if task not in tasks:
        raise not_found("task", str(task), tasks)
    ax, found = _axes(ax, (6, 3.6)), tasks[task]

    def line(points: list[Any], **style: Any) -> None:
        scores = [getattr(point.metrics, found.metric) for point in points]
        ax.plot([point.epsilon for point in points], scores, **style)

    line(found.curve, marker="o", color=_AHEAD, label=f"Worst found ({report.parameters.method})")
    sources = dict.fromkeys(t.source for t in found.trials if t.source in _CONTROLS)
    for source, marker in zip(sources, "s^", strict=False):
        trials = [trial for trial in found.trials if trial.source == source]
        line(trials, marker=marker, color=_MODEL, linestyle="", label=_CONTROLS[source])
    ax.axhline(getattr(found.clean, found.metric), color=_PLAIN, linestyle="--", label="Clean")
    mark = " (transferred)" if found.target in report.transferred else ""
    _label(ax, f"{task}{mark} in {report.city}", "Epsilon", METRICS.get(found.metric, found.metric))
    ax.legend(frameon=False)
    return ax


def _checked(model: QuestionMethods) -> QuestionMethods:
    if not isinstance(model, QuestionMethods):
        raise ArgumentError(f"model: Give a Model or a Client, and not {type(model).__name__}.")
    return model


def _axes(ax: "Axes | None", size: tuple[float, float]) -> "Axes":
    if ax is None:
        ax = optional("matplotlib.pyplot", "Plots").subplots(figsize=size, layout="constrained")[1]
    if not isinstance(ax, optional("matplotlib.axes", "Plots").Axes):
        raise ArgumentError(f"ax: Give one matplotlib Axes, and not {type(ax).__name__}.")
    checked: Axes = ax
    return checked


def _days(rows: list[Any]) -> Any:
    return np.array([row.period for row in rows], "datetime64[D]")


def _forecasts(ax: "Axes", rows: list[Any], colour: str, label: str) -> None:
    days, lower, upper = _days(rows), [row.lower for row in rows], [row.upper for row in rows]
    if len(rows) == 1:  # A band would have no width.
        ax.vlines(days, lower, upper, color=colour, alpha=0.3, linewidth=4)
    else:
        ax.fill_between(days, lower, upper, color=colour, alpha=0.2, linewidth=0)
    ax.plot(days, [row.prediction for row in rows], color=colour, marker=".", label=label)


def _label(ax: "Axes", title: str, x: str, y: str) -> None:
    # Names are users' text, in which two dollar signs are not mathematics.
    ax.set_title(printable(title), loc="left", parse_math=False, usetex=False)
    ax.set(xlabel=x, ylabel=y)
