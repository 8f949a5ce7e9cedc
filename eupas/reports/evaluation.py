"""A checkpoint's evaluation, for the terminal."""

from rich import box
from rich.table import Column, Table

from eupas.model.storage.checkpoint import Checkpoint
from eupas.reports.terminal import console


def print_summary(checkpoint: Checkpoint) -> None:
    _print_caveat(checkpoint)
    for name, target in checkpoint.evaluation.targets.items():
        model, ridge = target.random_folds.model, target.random_folds.ridge
        console.print(
            f"{name}: held-out MAE {_figure(model.mae)}, R² {model.r2:.3f} "
            f"(plain ridge: {_figure(ridge.mae)}, {ridge.r2:.3f})"
        )


def print_evaluation(checkpoint: Checkpoint) -> None:
    city, evaluation = checkpoint.city, checkpoint.evaluation
    console.print(f"{checkpoint.settings.model} on {city.name}, checkpoint {checkpoint.digest}")
    _print_caveat(checkpoint)
    console.print("MAE scores the median. RMSE and R² score the expected value.")
    for name, target in evaluation.targets.items():
        console.print(f"\n{name}: known for {target.known} of {len(city)} regions", style="bold")
        figures = (Column(heading, justify="right") for heading in ("MAE", "RMSE", "R²"))
        table = Table("Folds", "Method", *figures, box=box.SIMPLE_HEAD, show_edge=False)
        plain = "in order" if city.benchmark else "random"
        for folds, comparison in ((plain, target.random_folds), ("spatial", target.spatial_folds)):
            for method, s in comparison or ():
                label = method.replace("_", "' ")
                table.add_row(folds, label, _figure(s.mae), _figure(s.rmse), f"{s.r2:.3f}")
        console.print(table)
        console.print(
            f"90% intervals cover {target.coverage:.0%} of held-out values, "
            f"with a mean width of {_figure(target.interval_width)}."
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
    if scores := evaluation.land_use:
        console.print(
            f"\nLand use at k = {evaluation.clusters}: NMI {scores.nmi:.3f}, ARI {scores.ari:.3f}"
        )


def _print_caveat(checkpoint: Checkpoint) -> None:
    if checkpoint.city.synthetic:
        console.print("This city is synthetic: its figures say nothing about real accuracy.")


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"
