"""The rows of each answer that holds a table."""

from collections.abc import Sequence
from typing import Any, get_args, get_origin

from pydantic import BaseModel

from eupas.model.errors import ArgumentError
from eupas.model.schemas.backtest import Backtest
from eupas.model.schemas.certificate import Certificate
from eupas.model.schemas.evaluation import Evaluation
from eupas.model.schemas.explanation import Explanation
from eupas.model.schemas.forecasts import Forecasts
from eupas.model.schemas.prediction import Predictions
from eupas.model.schemas.records import RecordsReport
from eupas.model.schemas.regions import Embedding, RegionDetail
from eupas.model.schemas.report import (
    Flips,
    ForecastReport,
    PushReport,
    Report,
    ReportHeader,
    TaskReport,
)

Rows = list[dict[str, Any]]


def main_list(answer: BaseModel) -> tuple[str, type[BaseModel]] | None:
    """An answer's list of regions, or else its first list of records, and their type."""
    lists = {
        name: kind
        for name, field in type(answer).model_fields.items()
        if get_origin(field.annotation) is list
        and isinstance(kind := get_args(field.annotation)[0], type)
        and issubclass(kind, BaseModel)
    }
    sums_only = isinstance(answer, Forecasts) and answer.sums and not answer.forecasts
    name = "sums" if sums_only else "regions" if "regions" in lists else next(iter(lists), None)
    return None if name is None else (name, lists[name])


def rows_of(answer: Any) -> Rows:
    """A value may be a dict."""
    match answer:
        case Report():
            scores, tasks = {"clean", "attacked"}, answer.all_tasks()
            return [
                {"task": n, **task.model_dump(include=scores), **_mark(answer, task.target)}
                for n, task in tasks.items()
            ]
        case TaskReport(shifts=shifts) | ForecastReport(shifts=shifts):
            return [{"region_id": region, "shift": shift} for region, shift in shifts.items()]
        case Flips(on=on, off=off):
            return [
                {"region_id": flip.region_id, "listed": listed, "reports": flip.reports}
                for listed, flips in ((False, on), (True, off))
                for flip in flips
            ]
        case PushReport(targets=targets):
            return [
                {"target": name, **dict(r), **_mark(answer, name)} for name, r in targets.items()
            ]
        case RecordsReport() | Certificate():
            lists = {"summary", "top", "records", "regions"}
            return [
                {"target": n, **t.model_dump(exclude=lists), **_mark(answer, n)}
                for n, t in answer.targets.items()
            ]
        case Evaluation(targets=evaluated):
            return [
                {"target": name, "folds": folds, "method": method, **dict(found)}
                for name, target in evaluated.items()
                for folds, each in (
                    ("random", target.random_folds),
                    ("spatial", target.spatial_folds),
                )
                for method, found in each or ()
                if found
            ]
        case Backtest():
            return [{"method": name, **found} for name, found in _backtested(answer).items()]
        case RegionDetail(counts=counts):
            return [
                {"table": table, "category": category, "count": count}
                for table, categories in counts.items()
                for category, count in categories.items()
            ]
        case Embedding():
            return records([answer])
        case BaseModel() if found_list := main_list(answer):
            rows = records(getattr(answer, found_list[0]))
            if isinstance(answer, Predictions | Explanation) and answer.transferred:
                return [row | {"transferred": True} for row in rows]
            return rows
        case [*items] if all(isinstance(item, BaseModel) for item in items):
            return records(items)
    raise ArgumentError(
        f"answer: A {type(answer).__name__} holds no table. Give an answer that has rows, or a "
        "list inside one."
    )


def _mark(report: ReportHeader, target: str | None) -> dict[str, bool]:
    return {"transferred": target in report.transferred} if report.transferred else {}


def records(items: Sequence[BaseModel]) -> Rows:
    rows = [item.model_dump() for item in items]
    for row, item in zip(rows, items, strict=True):
        if "region_id" in row:  # Its type says whether it was a number.
            row["region_id"] = vars(item)["region_id"]
    return rows


def _backtested(backtest: Backtest) -> dict[str, dict[str, Any]]:
    methods = {}
    for name in ("model", "last_year_mean", "same_period_last_year"):
        if scores := getattr(backtest, name):
            methods[name] = scores.model_dump(exclude={"top"})
            for top in scores.top:
                methods[name][f"top_{top.area_share:.0%}"] = top.model_dump(exclude={"area_share"})
    return methods
