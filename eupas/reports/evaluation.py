"""A checkpoint's evaluation, for the terminal."""

from eupas.model.analysis.base_words import use_in_words
from eupas.model.storage.checkpoint import Checkpoint
from eupas.reports.forecasts import print_backtest
from eupas.reports.terminal import console, figure, print_caveat, table_of

_LABELS = {"without_base": "without the base", "neighbours_mean": "neighbours' mean"}


def print_summary(checkpoint: Checkpoint) -> None:
    _print_origin(checkpoint)
    for name, target in checkpoint.evaluation.targets.items():
        model, ridge = target.random_folds.model, target.random_folds.ridge
        alone = target.random_folds.without_base
        without = f"without the base: {figure(alone.mae)}, {alone.r2:.3f}; " if alone else ""
        console.print(
            f"{name}: held-out MAE {figure(model.mae)}, R² {model.r2:.3f} "
            f"({without}plain ridge: {figure(ridge.mae)}, {ridge.r2:.3f})"
        )
        if target.backtest:
            console.print(f"{name}: forecast backtest. {target.backtest.summary}")


def print_evaluation(checkpoint: Checkpoint) -> None:
    city, evaluation = checkpoint.city, checkpoint.evaluation
    console.print(f"{checkpoint.settings.model} on {city.name}, checkpoint {checkpoint.digest}")
    _print_origin(checkpoint)
    if evaluation.targets:
        console.print("MAE scores the median. RMSE and R² score the expected value.")
    for name, target in evaluation.targets.items():
        console.print(f"\n{name}: known for {target.known} of {len(city)} regions", style="bold")
        table = table_of(["Folds", "Method"], ["MAE", "RMSE", "R²"])
        plain = "in order" if city.benchmark else "random"
        for folds, comparison in ((plain, target.random_folds), ("spatial", target.spatial_folds)):
            for method, s in comparison or ():
                if s:
                    label = _LABELS.get(method, method)
                    table.add_row(folds, label, figure(s.mae), figure(s.rmse), f"{s.r2:.3f}")
        console.print(table)
        console.print(
            f"90% intervals cover {target.coverage:.0%} of held-out values, "
            f"with a mean width of {figure(target.interval_width)}."
        )
        if target.total_ratio is not None:
            console.print(
                f"The expected values add up to {target.total_ratio:.1%} of the recorded."
            )
        if moran := target.moran:
            console.print(
                f"Moran's I of the residuals is {moran.i:.3f} "
                f"(chance {moran.expected:.3f}, p = {moran.p_value:.3f})."
            )
        if target.backtest:
            print_backtest(target.backtest)
    if scores := evaluation.land_use:
        console.print(
            f"\nLand use at k = {evaluation.clusters}: NMI {scores.nmi:.3f}, ARI {scores.ari:.3f}"
        )


def _print_origin(checkpoint: Checkpoint) -> None:
    print_caveat(checkpoint.city)
    for line in use_in_words(checkpoint.base) if checkpoint.base else ():
        console.print(line)


def evaluation_json(checkpoint: Checkpoint) -> dict[str, object]:
    city = checkpoint.city
    about = {"city": city.name, "synthetic": city.synthetic, "checkpoint": checkpoint.digest}
    base = checkpoint.base and checkpoint.base.model_dump(mode="json")
    return about | checkpoint.evaluation.model_dump(mode="json") | {"base": base}
