"""Two checkpoints side by side, for the terminal."""

from collections.abc import Mapping

from eupas.model.analysis.base_words import transferred_caution
from eupas.model.storage.checkpoint import Checkpoint
from eupas.reports.forecasts import print_scores
from eupas.reports.terminal import console, figure, print_caveat, table_of
from eupas.training.evaluate.retrain import TargetChange


def print_comparison(
    first: Checkpoint, second: Checkpoint, changes: Mapping[str, TargetChange]
) -> None:
    both = {"First": first, "Second": second}
    for label, checkpoint in both.items():
        city = checkpoint.city
        console.print(f"{label}: {city.name}, {len(city):,} regions, {checkpoint.digest}")
        print_caveat(city)
        if checkpoint.base:
            console.print(
                f"  From base {checkpoint.base.digest}.", *transferred_caution(city.transferred)
            )
        if alone := [name for name in city.targets if name not in changes]:
            console.print(f"  It alone has {', '.join(alone)}.")
    for name, change in changes.items():
        console.print(f"\n{name}", style="bold")
        a, b = (_cells(checkpoint, name) for checkpoint in both.values())
        table = table_of([""], list(both))
        for label in a | b:
            table.add_row(label, a.get(label, ""), b.get(label, ""))
        for label, sums in (("Recorded", change.recorded), ("Forecast", change.forecast)):
            if sums:
                span = f"{label} {_span(first, name, sums.periods)} from {sums.start}"
                table.add_row(span, f"{sums.first:,.0f}", f"{sums.second:,.0f}")
        console.print(table)
        if checked := change.transferred:
            console.print(
                f"Against the other's {checked.regions:,} recorded values, the transferred figures "
                f"have an MAE of {figure(checked.scores.mae)} and an R² of "
                f"{checked.scores.r2:.3f}, and their intervals cover {checked.coverage:.0%}."
            )
        targets = [checkpoint.evaluation.targets.get(name) for checkpoint in both.values()]
        x, y = (target.backtest if target else None for target in targets)
        if x and y and (x.origins, x.period) != (y.origins, y.period):
            console.print(
                "The backtests cover different periods: compare the gains, not the deviances."
            )
        for label, backtest in zip(both, (x, y), strict=True):
            if backtest and not backtest.beats_plain_methods:
                console.print(f"{label}: {backtest.summary}")
        if outcome := change.outcome:
            label = "First" if outcome.forecast_by == first.digest else "Second"
            span = _span(first, name, outcome.periods)
            console.print(f"How the older forecast did {span} from {outcome.start}:")
            print_scores({label: outcome.scores})


def _span(checkpoint: Checkpoint, target: str, periods: int) -> str:
    period = checkpoint.city.histories[target].period
    return f"in the {period}" if periods == 1 else f"in {periods} {period}s"


def _cells(checkpoint: Checkpoint, name: str) -> dict[str, str]:
    if checkpoint.base and (transferred := checkpoint.base.transferred.get(name)):
        assert transferred.left_out
        return {"Transferred: MAE in the base's cities": figure(transferred.left_out.mae)}
    target = checkpoint.evaluation.targets[name]
    cells = {
        "Held-out MAE": figure(target.random_folds.model.mae),
        "Held-out R²": f"{target.random_folds.model.r2:.3f}",
        "Held-out coverage": f"{target.coverage:.0%}",
    }
    if alone := target.random_folds.without_base:
        cells["MAE without the base"] = figure(alone.mae)
    if backtest := target.backtest:
        model = backtest.model
        cells |= {
            "Backtest from": str(backtest.origins[0]),
            "Backtest deviance": figure(model.deviance),
            "Gain on last year's mean": f"{model.gain_on(backtest.last_year_mean):.1%}",
            "Backtest MAE": figure(model.mae),
            "Backtest coverage": f"{model.coverage:.0%}",
        }
    return cells
