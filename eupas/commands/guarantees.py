"""`eupas records` and `eupas certify`."""

from typing import Annotated

import typer

from eupas.commands.options import AsJson, Checkpoint, Device, Regions, ReportFile, Slack, Tables

Targets = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="Only this target. Repeatable.")
]


def records(
    checkpoint: Checkpoint,
    epsilon: Annotated[
        float, typer.Option(help="The share by which every recorded value may be off.")
    ] = 0.1,
    wrong: Annotated[int, typer.Option(help="So many regions' values may be anything.")] = 0,
    top: Annotated[int, typer.Option(help="How many regions to test, and records to list.")] = 10,
    target: Targets = None,
    device: Device = "auto",
    output: ReportFile = None,
    as_json: AsJson = False,
) -> None:
    """Measure how far wrong recorded values can move the predictions."""
    from eupas.commands.attack_io import request_from, run
    from eupas.model.questions.registry import RECORDS

    request = request_from(RECORDS, None, epsilon=epsilon, wrong=wrong, top=top, target=target)
    run(RECORDS, request, checkpoint, device, output, as_json)


def certify(
    checkpoint: Checkpoint,
    epsilon: Annotated[float, typer.Option(help="The share by which each count may move.")] = 0.02,
    slack: Slack = None,
    target: Targets = None,
    table: Tables = None,
    region: Regions = None,
    device: Device = "auto",
    output: ReportFile = None,
    as_json: AsJson = False,
) -> None:
    """Prove how far tampered counts can move each prediction at most."""
    from eupas.commands.attack_io import request_from, run
    from eupas.model.questions.registry import CERTIFY

    scope = {"target": target, "table": table, "region": region}
    request = request_from(CERTIFY, None, epsilon=epsilon, slack=slack, **scope)
    run(CERTIFY, request, checkpoint, device, output, as_json)
