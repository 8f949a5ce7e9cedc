"""Measures of accuracy."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array
from ..schemas.evaluation import Agreement, Scores
from ..threads import taking_turns


def score(observed: Array, predicted: Array, median: Array | None = None) -> Scores:
    """Over the regions whose value is known. MAE scores the median, if there is one."""
    known = ~np.isnan(observed)
    y = observed[known].astype(np.float64)
    error = predicted[known] - y
    mse, variance = np.mean(error**2), y.var()
    r2 = 1 - mse / variance if variance else 0.0
    mae = np.abs(error if median is None else median[known] - y).mean()
    return Scores(mae=mae, rmse=np.sqrt(mse), r2=r2)


@taking_turns()
def agreement(reference: Sequence[object] | Array, labels: Array) -> Agreement:
    """Over the regions whose reference label is not None."""
    from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

    known = [row for row, label in enumerate(reference) if label is not None]
    both = [reference[row] for row in known], np.asarray(labels)[known]
    return Agreement(nmi=normalized_mutual_info_score(*both), ari=adjusted_rand_score(*both))
