"""`eupas train` and `eupas evaluate`."""

import json
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

import eupas
from eupas.commands.options import AsJson, Checkpoint, Device
from eupas.commands.startup import lasting_imports


def train(
    city: Annotated[Path, typer.Argument(help="A folder from build, fetch or generate.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="CHECKPOINT", help="Folder to write.")
    ],
    base: Annotated[
        Path | None,
        typer.Option("--from", metavar="BASE", help="Start from a base that pretrain made."),
    ] = None,
    model: Annotated[
        str, typer.Option(metavar="NAME", help="eupas, eupas-paper, mvure, or an ablation.")
    ] = "eupas",
    seed: int = 0,
    epochs: Annotated[int | None, typer.Option(help="By default, the model's own.")] = None,
    device: Device = "auto",
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Change a setting, such as defence=0."),
    ] = None,
) -> None:
    """Learn the embeddings, a head for every target, and a forecaster for every history."""
    from eupas.model.settings import settings_for
    from eupas.model.storage import store
    from eupas.reports.evaluation import print_summary

    overrides = dict(change.partition("=")[::2] for change in changes or [])
    settings = settings_for(model, **{"seed": seed, "epochs": epochs, **overrides})
    store.check_destination(output, "checkpoint")
    loaded, start = eupas.load_city(city), eupas.load_base(base) if base else None

    # After the checks, so that a mistake is reported without the wait for torch.
    with lasting_imports():
        import_module("eupas.training.fit.trainer")

    trained = eupas.train(loaded, base=start, device=device, **settings.model_dump())
    trained.save(output)
    print_summary(trained.checkpoint)
    typer.echo(f"Wrote checkpoint {trained.checkpoint.digest} to {output}.")


def evaluate(
    checkpoint: Checkpoint,
    other: Annotated[
        Path | None,
        typer.Argument(metavar="[OTHER_CHECKPOINT]", help="One to compare it with."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show held-out accuracy and backtests beside plain methods, or compare two checkpoints."""
    from eupas.reports.evaluation import evaluation_json, print_evaluation
    from eupas.reports.retrain import print_comparison
    from eupas.training.evaluate.retrain import compare

    first = eupas.load(checkpoint).checkpoint
    if other is None:
        if as_json:
            typer.echo(json.dumps(evaluation_json(first), indent=2))
        else:
            print_evaluation(first)
        return
    second = eupas.load(other).checkpoint
    changes = compare(first, second)
    if as_json:
        both = {"first": evaluation_json(first), "second": evaluation_json(second)}
        found = {name: change.model_dump(mode="json") for name, change in changes.items()}
        typer.echo(json.dumps(both | {"changes": found}, indent=2))
    else:
        print_comparison(first, second, changes)
