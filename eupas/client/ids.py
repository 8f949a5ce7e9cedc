"""Ids that remember that they were numbers, so that `to_frame` can make them numbers again.

An answer's ids are text. For a city from a frame with a numeric index, it is of these types.
"""

from collections.abc import Sequence
from typing import TypeVar

from pydantic import BaseModel

from eupas.model.schemas.base import Request
from eupas.model.schemas.report import ForecastReport, TaskReport
from eupas.model.schemas.similarity import SimilarRegions

M = TypeVar("M", bound=BaseModel)


class IntegerId(str):
    __slots__ = ()


class FloatId(str):
    __slots__ = ()


_MARKS: dict[str, type[str]] = {"integer": IntegerId, "float": FloatId}
_NUMBERS: dict[type, type] = {IntegerId: int, FloatId: float}


def marked(answer: M, id_type: str) -> M:
    """Changes in place an answer that nobody else holds yet."""
    if mark := _MARKS.get(id_type):
        _mark([answer], mark)
    if isinstance(answer, SimilarRegions) and answer.in_city:
        _mark(answer.similar, _MARKS.get(answer.in_city.id_type, str))
    return answer


def labels(ids: Sequence[str], id_type: str | None = None) -> list[object]:
    """The ids as they were in the caller's frame."""
    kinds = {_MARKS.get(id_type, str)} if id_type else set(map(type, ids))
    number = next((_NUMBERS[kind] for kind in kinds if kind in _NUMBERS), str)
    return list(map(number, ids))


def _mark(items: Sequence[object], mark: type[str]) -> None:
    """Of values of one type."""
    first = items[0] if items else None
    if not isinstance(first, BaseModel) or isinstance(first, Request):
        return
    rows = [vars(item) for item in items]
    if "region_id" in rows[0]:
        for row in rows:
            row["region_id"] = mark(row["region_id"])
    if isinstance(first, TaskReport | ForecastReport):
        for row in rows:
            row["shifts"] = {mark(i): shift for i, shift in row["shifts"].items()}
    for name, value in rows[0].items():
        if isinstance(value, BaseModel):
            _mark([row[name] for row in rows if row[name] is not None], mark)
        elif isinstance(value, list | dict) and _may_hold_models(value):
            for held in (row[name] or () for row in rows):
                _mark(list(held.values()) if isinstance(held, dict) else held, mark)


def _may_hold_models(held: list[object] | dict[str, object]) -> bool:
    first = next(iter(held.values() if isinstance(held, dict) else held), None)
    return first is None or isinstance(first, BaseModel)
