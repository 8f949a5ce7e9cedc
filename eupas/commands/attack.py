"""`eupas attack`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

import eupas
from eupas.commands.options import AsJson, Checkpoint, Device
from eupas.commands.startup import lasting_imports


def attack(
    checkpoint: Checkpoint,
    method: Literal["pgd", "fgsm", "noise"] = "pgd",
    epsilon: Annotated[
        float,
        typer.Option(
            help="The share by which each count may move. For noise, the share of cells or records."
        ),
    ] = 0.1,
    slack: Annotated[
        float | None, typer.Option(help="A further allowance per count, for phantom records.")
    ] = None,
    steps: Annotated[int | None, typer.Option(help="Steps per run, or draws of noise.")] = None,
    step_size: Annotated[float | None, typer.Option(help="In units of the budget.")] = None,
    restarts: Annotated[int | None, typer.Option(help="Further runs from random points.")] = None,
    seed: int = 0,
    task: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A target, land_use or forecast:TARGET. Repeatable."),
    ] = None,
    table: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Change only this table. Repeatable.")
    ] = None,
    region: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Change only this region. Repeatable.")
    ] = None,
    k: Annotated[int | None, typer.Option(help="The number of land-use clusters.")] = None,
    nearest: Annotated[
        int | None, typer.Option(help="Regions to flip on each side of the hot-spot list.")
    ] = None,
    push: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Push this region up and down with its own counts."),
    ] = None,
    device: Device = "auto",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write .html or .json.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure how far noisy or tampered counts can move the answers."""
    from eupas.commands import attack_io

    question = attack_io.question_from(method, push)
    request = attack_io.request_from(
        question,
        push,
        epsilon=epsilon,
        slack=slack,
        steps=steps,
        step_size=step_size,
        restarts=restarts,
        seed=seed,
        task=task,
        table=table,
        region=region,
        k=k,
        nearest=nearest,
    )
    if output:
        attack_io.check_output(output)
    model = eupas.load(checkpoint, device=device)
    request.check(model.checkpoint.city)

    # After the checks, so that a mistake is reported without the wait for torch.
    with lasting_imports():
        question.preload()

    result = model.ask(question, request)
    if output:
        attack_io.write(result, model.checkpoint, output)
        typer.echo(f"Wrote {output}.", err=True)
    if as_json:
        typer.echo(result.model_dump_json(indent=2))
    else:
        attack_io.show(result)
