from dataclasses import replace

import torch
from scipy.sparse import csr_array

from eupas.model.attacks.forecasts.origin import origins
from eupas.model.attacks.report import report
from eupas.model.predictor import Predictor
from eupas.model.settings import settings_for
from eupas.model.trained import TrainedModel
from eupas.training.fit.trainer import train
from tests.conftest import CPU


def model_of(city):
    checkpoint = train(city, settings_for("eupas", epochs=1), CPU)
    return TrainedModel(checkpoint, Predictor.restore(checkpoint, CPU))


def ask(model, request, *progress):
    return report(model.checkpoint, model.predictor, request, *progress)


def origins_of(model, targets=("a",), rows=range(60), phantoms=False):
    predictor, chosen = model.predictor, torch.isin(torch.arange(60), torch.tensor(rows))
    forecasters, places = predictor.weights.forecasters, predictor.places(predictor.counts)
    fitted = forecasters.backtest(targets[0])
    return list(origins(model.checkpoint, fitted, places, targets, chosen, phantoms))


def dense(origin, point):
    """[K, N, P]."""
    panel = origin.cells.panel
    counts = torch.zeros(panel.known.numel(), panel.length).index_put(tuple(panel.cells), point)
    return counts.view(*panel.known.shape, -1).numpy()


def with_counts(city, **counts):
    edited = {k: replace(city.histories[k], counts=csr_array(x)) for k, x in counts.items()}
    return replace(city, histories={**city.histories, **edited})


def tampered(city, target, changes, periods):
    """With reports added to the last period, or removed from the last `periods`, latest first."""
    counts = city.histories[target].counts.toarray()
    for region_id, reports in changes.items():
        row = counts[city.row(region_id), : -periods - 1 : -1]
        if reports > 0:
            row[0] += reports
        for _ in range(-reports):
            row[row.nonzero()[0][0]] -= 1
    return with_counts(city, **{target: counts})


def one_fewer(changes):
    last, reports = [*changes.items()][-1]
    return changes | {last: reports - (1 if reports > 0 else -1)}
