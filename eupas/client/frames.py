"""The client's answers as pandas data frames."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from eupas.model.errors import EupasError
from eupas.model.schemas.effects import Effects
from eupas.model.schemas.explanation import Explanation
from eupas.model.schemas.forecasts import Forecasts, RegionHistory
from eupas.model.schemas.land_use import LandUse
from eupas.model.schemas.prediction import Prediction, Predictions
from eupas.model.schemas.rates import Rates
from eupas.model.schemas.regions import Embedding
from eupas.model.schemas.report import PushReport, Report
from eupas.model.schemas.similarity import SimilarRegions
from eupas.model.schemas.trends import Trends

if TYPE_CHECKING:
    import pandas as pd

Tabular = (
    Predictions
    | Explanation
    | Effects
    | Forecasts
    | RegionHistory
    | Trends
    | Rates
    | SimilarRegions
    | LandUse
    | Report
    | PushReport
)


def to_frame(answer: Tabular | Sequence[BaseModel]) -> "pd.DataFrame":
    """A row for each item of an answer's main list, or of any list within an answer.

    Nested fields become dotted columns. Where rows are regions, `region_id` is the index.
    """
    try:
        import pandas as pd
    except ImportError:
        raise EupasError("Data frames need pandas. Run `pip install pandas`.") from None

    if isinstance(answer, Sequence) and answer and isinstance(answer[0], Embedding):
        vectors = {item.region_id: item.embedding for item in answer if isinstance(item, Embedding)}
        frame = pd.DataFrame.from_dict(vectors, orient="index")
        return frame.add_prefix("embedding_").rename_axis("region_id")
    frame = pd.json_normalize(_rows(answer))
    if isinstance(answer, Predictions):
        # So that an empty list keeps its columns, and unknown values are NaN.
        frame = frame.reindex(columns=list(Prediction.model_fields)).astype({"observed": float})
    if isinstance(answer, Trends | Rates | RegionHistory):
        # A column of nothing but nulls would not be numeric.
        frame = frame.astype(dict.fromkeys(frame.columns[frame.isna().all()], float))
    for name in frame.columns.intersection(["period", "origin"]):
        frame[name] = pd.to_datetime(frame[name])
    return frame.set_index("region_id") if "region_id" in frame else frame


def _rows(answer: Tabular | Sequence[BaseModel]) -> list[dict[str, Any]]:
    match answer:
        case (
            Predictions(predictions=items)
            | Explanation(contributions=items)
            | Effects(effects=items)
            | Forecasts(forecasts=items)
            | RegionHistory(history=items)
            | Trends(regions=items)
            | Rates(regions=items)
            | SimilarRegions(similar=items)
            | LandUse(assignments=items)
            | [*items]
        ):
            return [item.model_dump() for item in items]
        case Report(tasks=tasks):
            scores = {"clean", "attacked"}
            return [{"task": n, **task.model_dump(include=scores)} for n, task in tasks.items()]
        case PushReport(targets=targets):
            return [{"target": name, **dict(reach)} for name, reach in targets.items()]
    raise TypeError(f"A {type(answer).__name__} holds no table.")
