"""From a stress test's options to a request, and from its answer to the screen or a file."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import typer
from pydantic import ValidationError
from rich.table import Column, Table

import eupas
from eupas.commands.options import DeviceName
from eupas.commands.startup import lasting_imports
from eupas.model.analysis.base_words import transferred_caution
from eupas.model.errors import EupasError
from eupas.model.questions.question import Question
from eupas.model.questions.registry import PUSH, QUESTIONS
from eupas.model.schemas.base import Request
from eupas.model.schemas.certificate import Certificate
from eupas.model.schemas.records import RecordsReport, RegionRange
from eupas.model.schemas.report import ForecastReport, PushRange, Report, TaskReport, figure
from eupas.model.storage.atomic import replacing
from eupas.model.storage.checkpoint import Checkpoint
from eupas.reports.page import AnyReport, render
from eupas.reports.terminal import console


def question_from(method: str, push: str | None) -> Question[Any, Any]:
    if push is not None and method != "pgd":
        raise EupasError("--push always uses PGD. Leave --method out.")
    return QUESTIONS[method] if push is None else PUSH


def request_from(question: Question[Any, Any], push: str | None, **options: object) -> Request:
    """Options that are None keep their defaults. A fault is named by its option."""
    kind: type[Request] = question.request
    renamed = {"task": "tasks" if push is None else "targets", "table": "tables"}
    renamed |= {"target": "targets", "region": "region_ids", "push": "region_id"}
    given = {name: value for name, value in (options | {"push": push}).items() if value is not None}
    try:
        return kind.model_validate({renamed.get(name, name): given[name] for name in given})
    except ValidationError as error:
        fault = error.errors()[0]
        if not fault["loc"]:
            raise EupasError(str(fault["ctx"]["error"])) from None
        name = next(name for name in given if renamed.get(name, name) == fault["loc"][0])
        option = "--" + name.replace("_", "-")
        if fault["type"] == "extra_forbidden":
            mode = f"--method {question.name}" if push is None else "--push"
            raise EupasError(f"{option} does not apply to {mode}. Leave it out.") from None
        raise EupasError(f"{option}: {fault['msg']}.") from None


def run(
    question: Question[Any, Any],
    request: Request,
    checkpoint: Path,
    device: DeviceName,
    output: Path | None,
    as_json: bool,
) -> None:
    if output:
        _check_output(output)
    model = eupas.load(checkpoint, device=device)
    request.check(model.checkpoint.city)

    # After the checks, so that a mistake is reported without the wait for torch.
    with lasting_imports():
        question.preload()

    result = model.ask(question, request)
    if output:
        _write(result, model.checkpoint, output)
        typer.echo(f"Wrote {output}.", err=True)
    if as_json:
        typer.echo(result.model_dump_json(indent=2))
    else:
        _show(result)


def _check_output(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".json") or path.is_dir():
        raise EupasError(f"Cannot write {path}: name a file that ends in .html or .json.")
    if not path.parent.is_dir():
        raise EupasError(f"Cannot write {path}: there is no folder {path.parent}.")


def _write(result: AnyReport, checkpoint: Checkpoint, path: Path) -> None:
    is_page = path.suffix.lower() == ".html"
    text = render(result, checkpoint) if is_page else result.model_dump_json(indent=2)
    with replacing(path) as staged:
        staged.write_text(text, encoding="utf-8")


def _show(result: AnyReport) -> None:
    city = result.city + (" (generated, not a real place)" if result.synthetic else "")
    parameters = result.parameters.model_dump(exclude_none=True, exclude={"region_ids"})
    console.print(f"{city}, model {result.model}, checkpoint {result.checkpoint}", style="bold")
    console.print(", ".join(f"{name} {value}" for name, value in parameters.items()))
    console.print(result.threat_model, *transferred_caution(result.transferred), sep="\n")
    if isinstance(result, Report):
        for name, task in result.all_tasks().items():
            _show_task(name, task)
    elif isinstance(result, RecordsReport):
        for name, records in result.targets.items():
            console.print("", records.summary, _regions(name, records.top), sep="\n")
            weights = (f"{row.region_id} ({figure(row.moves)})" for row in records.records)
            console.print(f"Records that move the others most: {', '.join(weights) or 'none'}")
    elif isinstance(result, Certificate):
        console.print(result.certifies)
        for name, proved in result.targets.items():
            highest = sorted(proved.regions, key=lambda row: -row.prediction)[:5]
            console.print("", proved.summary, _regions(name, highest), sep="\n")
            console.print(f"Regions that the attack took past their limits: {proved.outside}")
    else:
        console.print("", _ranges("target", result.targets))


def _regions(target: str, rows: Sequence[RegionRange]) -> Table:
    return _ranges(f"{target}: top regions", {row.region_id: row for row in rows})


def _ranges(heading: str, ranges: Mapping[str, PushRange]) -> Table:
    table = _table(heading, "lowest", "expected value", "highest")
    for name, found in ranges.items():
        table.add_row(name, *map(figure, (found.lowest, found.prediction, found.highest)))
    return table


def _show_task(name: str, task: TaskReport | ForecastReport) -> None:
    rows = [("clean", task.clean), ("attacked", task.attacked)]
    rows += [(f"  {t.source} at {t.epsilon:g}", t.metrics) for t in task.trials if t.epsilon]
    table = _table(name, *task.clean.model_dump(exclude_none=True))
    for label, metrics in rows:
        table.add_row(label, *map(figure, metrics.model_dump(exclude_none=True).values()))
    summary = task.sentences() if isinstance(task, ForecastReport) else task.summary
    console.print("", table, summary, sep="\n")
    details = {
        "By epsilon": [
            f"{point.epsilon:g}: {figure(getattr(point.metrics, task.metric))}"
            for point in task.curve
        ],
        **_causes(task),
        "Expected value moved most" if task.target else "Moved most": [
            f"{r.region_id} ({figure(r.shift)})" for r in task.most_moved[:5]
        ],
    }
    for label, items in details.items():
        console.print(f"{label}: {', '.join(items) or 'none'}")


def _causes(task: TaskReport | ForecastReport) -> dict[str, list[str]]:
    if isinstance(task, TaskReport):
        return {"Damage": [f"{damage.table} {damage.share:.0%}" for damage in task.tables]}
    spots = task.hot_spots
    return {
        f"Reports to {verb} the hot spots": [
            f"{flip.region_id} ({flip.reports or 'no way found'})" for flip in flips
        ]
        for verb, flips in ({"join": spots.on, "leave": spots.off} if spots else {}).items()
    }


def _table(first: str, *figures: str) -> Table:
    return Table(first, *(Column(name, justify="right") for name in figures), box=None)
