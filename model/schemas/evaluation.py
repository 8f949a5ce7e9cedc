"""The held-out scores that a checkpoint carries."""

from pydantic import BaseModel, ConfigDict, Field

from .backtest import Backtest
from .summary import Summarised


class _Record(Summarised, BaseModel):
    model_config = ConfigDict(frozen=True)


class Scores(_Record):
    mae: float = Field(description="Mean absolute error, of the median.")
    rmse: float = Field(description="Root mean squared error, of the expected value.")
    r2: float = Field(description="Share of the variance that the expected value explains.")


class Agreement(_Record):
    nmi: float = Field(description="Normalised mutual information.")
    ari: float = Field(description="Adjusted Rand index.")


class Comparison(_Record):
    """Held-out scores of the model, and of three plain methods on the same folds."""

    model: Scores
    without_base: Scores | None = Field(
        None, description="The same model without its base, if it has one, on the random folds."
    )
    ridge: Scores = Field(description="Ridge regression on the square-rooted counts.")
    neighbours_mean: Scores = Field(description="The mean of the region's known neighbours.")
    mean: Scores = Field(description="The mean of the training fold.")


class Moran(_Record):
    """Above `expected` with a small `p_value`, errors cluster: something local is missing."""

    i: float
    expected: float
    p_value: float = Field(description="Two-sided. It allows for errors of unequal spread.")


class TargetEvaluation(_Record):
    known: int = Field(description="Regions with an observed value.")
    random_folds: Comparison = Field(description="The folds behind the served predictions.")
    spatial_folds: Comparison | None = Field(description="Five compact blocks. Needs polygons.")
    coverage: float = Field(description="Share of held-out values inside their 90% interval.")
    interval_width: float = Field(description="Mean width of those intervals.")
    total_ratio: float | None = Field(
        None, description="The expected total over the recorded one, if the target adds up."
    )
    backtest: Backtest | None = Field(None, description="Null without a history long enough.")
    moran: Moran | None = Field(description="Of the residuals. Null if no known regions adjoin.")


class Evaluation(_Record):
    targets: dict[str, TargetEvaluation]
    land_use: Agreement | None = Field(description="Clusters against the reference districts.")
    clusters: int | None = Field(description="The k behind `land_use`.")
