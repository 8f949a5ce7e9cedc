"""How good a trained model is on its own city, beside the plain methods."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from eupas.model.analysis.clustering import cluster
from eupas.model.analysis.scores import agreement, score
from eupas.model.arrays import Array, Ints
from eupas.model.data.city import City
from eupas.model.data.estimates import Estimates
from eupas.model.data.forecasts import Forecast
from eupas.model.data.neighbours import neighbour_matrix
from eupas.model.schemas.evaluation import Comparison, Evaluation, TargetEvaluation
from eupas.model.settings import MAX_CLUSTERS

from .backtest import backtest
from .baselines import fold_mean, neighbours_mean, plain_ridge, ridge_features
from .moran import moran


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Cross-fitted answers and their folds [N, T]."""

    folds: Ints
    estimates: Estimates


def evaluate(
    city: City,
    embeddings: Array,
    forecasts: Mapping[str, Forecast],
    served: HeldOut,
    spatial: HeldOut | None = None,
    alone: HeldOut | None = None,
) -> Evaluation:
    """`alone` is on the served folds, by the same model without its base."""
    neighbours, x = neighbour_matrix(city), ridge_features(city)

    ridges = {h: plain_ridge(x, city.observed, h.folds) for h in (served, spatial) if h}

    def compare(held_out: HeldOut, column: int) -> Comparison:
        y, fold = city.observed[:, column], held_out.folds[:, column]
        estimates = held_out.estimates.column(column)
        without = alone.estimates.column(column) if alone and held_out is served else None
        return Comparison(
            model=score(y, estimates.prediction, estimates.median),
            without_base=score(y, without.prediction, without.median) if without else None,
            ridge=score(y, ridges[held_out][:, column]),
            neighbours_mean=score(y, neighbours_mean(neighbours, y, fold)),
            mean=score(y, fold_mean(y, fold)),
        )

    targets = {}
    for column, (name, y) in enumerate(city.targets.items()):
        known = ~np.isnan(y)
        estimates = served.estimates.column(column)
        lower, upper = estimates.lower[known], estimates.upper[known]
        adds_up = city.kind(name).adds_up and y[known].sum() > 0
        past = forecasts[name].backtest if name in forecasts else None
        targets[name] = TargetEvaluation(
            known=int(known.sum()),
            random_folds=compare(served, column),
            spatial_folds=compare(spatial, column) if spatial else None,
            coverage=np.mean((lower <= y[known]) & (y[known] <= upper)),
            interval_width=np.mean(upper - lower),
            total_ratio=estimates.prediction[known].sum() / y[known].sum() if adds_up else None,
            backtest=backtest(city, name, past) if past else None,
            moran=moran(y - estimates.prediction, neighbours),
        )
    if not city.districts or not any(label is not None for label in city.districts):
        return Evaluation(targets=targets, land_use=None, clusters=None)
    k = _reference_k(city.districts)
    land_use = agreement(city.districts, cluster(embeddings, city, k))
    return Evaluation(targets=targets, land_use=land_use, clusters=k)


def _reference_k(districts: tuple[str | None, ...]) -> int:
    """The number of districts of more than one region: the papers' 12 on Manhattan."""
    sizes = np.unique([label for label in districts if label is not None], return_counts=True)[1]
    return int(np.clip(np.count_nonzero(sizes > 1), 2, MAX_CLUSTERS))
