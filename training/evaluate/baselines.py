"""Plain methods that the model must beat to earn its keep. Each returns held-out values [N]."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import RidgeCV
from sklearn.preprocessing import StandardScaler
from sklearn.utils.extmath import randomized_svd

from eupas.model.arrays import Array, Floats, Ints
from eupas.model.data.city import ATTRIBUTES, City
from eupas.model.threads import taking_turns

_FLOW_VECTORS = 16
_TABLE_COLUMNS = 256


def cross_fit(y: Floats, fold: Ints, predict: Callable[[Array, Array], Array | float]) -> Floats:
    """Pools `predict(train, held_out)`, which takes two masks, over the folds."""
    predicted = np.empty(len(y))
    for number in np.unique(fold):
        held_out = fold == number
        predicted[held_out] = predict(~held_out & ~np.isnan(y), held_out)
    return predicted


def fold_mean(y: Floats, fold: Ints) -> Floats:
    return cross_fit(y, fold, lambda train, _: y[train].mean())


def neighbours_mean(neighbours: csr_array, y: Floats, fold: Ints) -> Floats:
    """The fold's mean stands in where no neighbour is in the training fold."""

    def predict(train: Array, held_out: Array) -> Array:
        total, count = neighbours @ np.where(train, y, 0), neighbours @ train
        means: Array = np.where(count > 0, total / count.clip(1), y[train].mean())[held_out]
        return means

    return cross_fit(y, fold, predict)


@taking_turns()
def ridge_features(city: City) -> Floats:
    """Square-rooted counts and volumes, the singular vectors of the log flows, and attributes."""
    trips, tables = city.trips, [table.counts for table in city.tables.values()]
    volumes = [trips.sum(axis=1), trips.sum(axis=0), trips.diagonal()]
    commonest = [t[:, np.argsort(-t.sum(0), stable=True)[:_TABLE_COLUMNS]] for t in tables]
    columns = [np.sqrt(np.column_stack([*volumes, *(t.sum(1) for t in tables), *commonest]))]
    if city.has_trips:
        columns.append(
            randomized_svd(trips.log1p(), min(_FLOW_VECTORS, len(city)), random_state=0)[0]
        )
    elif city.geography:
        columns += [city.geography.centres, np.sqrt(city.geography.areas)[:, None]]
    if city.attributes:
        columns.append(city.profiles[ATTRIBUTES].counts)
    return np.asarray(StandardScaler().fit_transform(np.hstack(columns)))


def plain_ridge(x: Floats, y: Floats, folds: Ints) -> Floats:
    """On the square-rooted target unless it has negative values, with a leave-one-out penalty.

    y and folds are [N, T]. Targets that are known in the same regions share the factorisation.
    """
    predicted = np.empty(y.shape)
    groups = np.unique(np.where(np.isnan(y), -1 - folds, folds), axis=1, return_inverse=True)[1]
    for group in np.unique(groups):
        columns = groups == group
        values, fold = y[:, columns], folds[:, columns.argmax()]
        for number in np.unique(fold):
            held_out = fold == number
            train = ~held_out & ~np.isnan(values[:, 0])
            predicted[np.ix_(held_out, columns)] = _ridge(x[train], values[train], x[held_out])
    return predicted


@taking_turns()
def _ridge(x: Floats, y: Floats, asked: Floats) -> Floats:
    signed = y.min(0) < 0
    ridge = RidgeCV(np.logspace(-1, 4, 16), alpha_per_target=True)
    predicted = ridge.fit(x, np.where(signed, y, np.sqrt(abs(y)))).predict(asked)
    predicted = predicted.reshape(len(asked), -1)
    return np.asarray(np.where(signed, predicted, predicted.clip(0) ** 2))
