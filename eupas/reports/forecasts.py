"""Forecasts and their backtests, for the terminal."""

from collections.abc import Mapping, Sequence

import numpy as np

from eupas.model.forecast.answers import total
from eupas.model.schemas.backtest import Backtest, ForecastScores
from eupas.model.schemas.forecasts import ForecastRequest
from eupas.model.storage.checkpoint import Checkpoint
from eupas.reports.terminal import console, figure, print_caveat, table_of

_NO_BACKTEST = "Its history is too short for a backtest."


def print_forecasts(
    checkpoint: Checkpoint, requests: Sequence[ForecastRequest], busiest: int
) -> None:
    city = checkpoint.city
    print_caveat(city)
    for request in requests:
        name, horizon, rows = request.target, request.periods, np.array(request.rows(city))
        starts = city.histories[name].starts(horizon + 1)
        whole = total(checkpoint, name, rows.tolist(), horizon)
        console.print(
            f"{name}, {starts[-horizon - 1]} to {starts[-1] - 1}: {whole.prediction:,.1f} expected "
            f"(90% interval {whole.lower:,.0f} to {whole.upper:,.0f})",
            style="bold",
        )
        backtest = checkpoint.evaluation.targets[name].backtest
        console.print(backtest.summary if backtest else _NO_BACKTEST)
        if not busiest:
            continue
        table = table_of(["Region", "Name"], ["Expected", "Lower", "Upper"])
        expected = checkpoint.forecasts[name].ahead.mean[rows, :horizon].sum(1)
        for row in rows[np.argsort(-expected, kind="stable")[:busiest]].tolist():
            own = total(checkpoint, name, [row], horizon)
            figures = f"{own.prediction:,.1f}", f"{own.lower:,.0f}", f"{own.upper:,.0f}"
            table.add_row(city.ids[row], city.names[row] if city.names else "", *figures)
        console.print(table, "")


def print_backtest(backtest: Backtest) -> None:
    console.print(
        f"\nBacktest of {backtest.horizon}-{backtest.period} forecasts, each fitted on what came "
        f"before its origin: {', '.join(map(str, backtest.origins))}"
    )
    print_scores(
        {
            "Model": backtest.model,
            "Last year's mean": backtest.last_year_mean,
            "Same period last year": backtest.same_period_last_year,
        }
    )
    console.print(backtest.summary)


def print_scores(methods: Mapping[str, ForecastScores | None]) -> None:
    columns = {name: _cells(scores) for name, scores in methods.items() if scores}
    table = table_of([""], list(columns))
    for label in next(iter(columns.values())):
        table.add_row(label, *(cells[label] for cells in columns.values()))
    console.print(table)


def _cells(scores: ForecastScores) -> dict[str, str]:
    cells = {
        "Poisson deviance": figure(scores.deviance),
        "MAE": figure(scores.mae),
        "In the 90% interval": "" if scores.coverage is None else f"{scores.coverage:.0%}",
        "Forecast / recorded": "" if scores.total_ratio is None else f"{scores.total_ratio:.3f}",
    }
    for top in scores.top:
        area = f"Top {top.area_share:.0%} of area"
        cells[f"{area}: hit rate"] = f"{top.hit_rate:.1%}"
        cells[f"{area}: PAI"] = f"{top.pai:.2f}"
        cells[f"{area}: PEI"] = f"{top.pei:.2f}"
    return cells
