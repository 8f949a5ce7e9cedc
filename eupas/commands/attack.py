"""`eupas attack`."""

from typing import Annotated, Literal

import typer

from eupas.commands.options import AsJson, Checkpoint, Device, Regions, ReportFile, Slack, Tables


def attack(
    checkpoint: Checkpoint,
    method: Literal["pgd", "fgsm", "noise"] = "pgd",
    epsilon: Annotated[
        float,
        typer.Option(
            help="The share by which each count may move. For noise, the share of cells or records."
        ),
    ] = 0.1,
    slack: Slack = None,
    steps: Annotated[int | None, typer.Option(help="Steps per run, or draws of noise.")] = None,
    step_size: Annotated[float | None, typer.Option(help="In units of the budget.")] = None,
    restarts: Annotated[int | None, typer.Option(help="Further runs from random points.")] = None,
    seed: int = 0,
    task: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A target, land_use or forecast:TARGET. Repeatable."),
    ] = None,
    table: Tables = None,
    region: Regions = None,
    k: Annotated[int | None, typer.Option(help="The number of land-use clusters.")] = None,
    nearest: Annotated[
        int | None, typer.Option(help="Regions to flip on each side of the hot-spot list.")
    ] = None,
    push: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Push this region up and down with its own counts."),
    ] = None,
    device: Device = "auto",
    output: ReportFile = None,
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
    attack_io.run(question, request, checkpoint, device, output, as_json)
