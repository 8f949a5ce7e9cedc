"""From a city to a checkpoint."""

import torch

from eupas.model.arrays import Ints
from eupas.model.data.city import City
from eupas.model.features.fitting import fit_inputs
from eupas.model.heads.fitting import CrossFit, Target, fit_heads
from eupas.model.heads.gaussian_process import Heads
from eupas.model.predictor import Forecasters, Predictor, Weights
from eupas.model.schemas.base import Progress, no_progress, stage
from eupas.model.settings import Settings
from eupas.model.storage.checkpoint import Checkpoint

from ..evaluate.evaluation import HeldOut, evaluate
from ..evaluate.folds import random_folds, spatial_folds
from .encoder import train_encoder
from .forecasts import fit_forecasts

_ENCODED, _PREDICTED = 0.7, 0.9
"""Where those stages end on the progress bar."""


def train(
    city: City,
    settings: Settings,
    device: torch.device,
    progress: Progress | None = None,
) -> Checkpoint:
    report = progress or no_progress
    inputs = fit_inputs(city, settings, device)
    encoder, scaler = train_encoder(city, inputs, settings, stage(report, 0, _ENCODED))
    weights = Weights(
        inputs.groups,
        inputs.relations,
        encoder,
        scaler,
        Heads({}, {}, {}),
        Forecasters({}, ()),
        inputs.thin,
    )
    embedder = Predictor(weights, inputs.regions, inputs.counts)

    def cross_fit(folds: Ints, progress: Progress, errors: bool) -> tuple[CrossFit, HeldOut]:
        targets = {
            name: Target(
                torch.tensor(y, device=device), city.kind(name), torch.tensor(fold, device=device)
            )
            for (name, y), fold in zip(city.targets.items(), folds.T, strict=True)
        }
        fitted = fit_heads(embedder, targets, settings, errors, progress)
        return fitted, HeldOut(folds, fitted.predictor.clean.targets.estimates())

    halfway, spatial = (_ENCODED + _PREDICTED) / 2, None
    fitted, served = cross_fit(random_folds(city), stage(report, _ENCODED, halfway), errors=True)
    if city.geography:
        _, spatial = cross_fit(
            spatial_folds(city), stage(report, halfway, _PREDICTED), errors=False
        )
    embeddings = fitted.predictor.clean.embedding.numpy(force=True)
    predictor, forecasts = fit_forecasts(city, fitted.predictor, stage(report, _PREDICTED, 1))
    evaluation = evaluate(city, embeddings, served, spatial, forecasts)
    report(1.0)
    return Checkpoint(
        city=city,
        settings=settings,
        predictor=predictor.stored(),
        embeddings=embeddings,
        estimates=served.estimates,
        error_directions={
            name: directions.half().numpy(force=True)
            for name, directions in fitted.error_directions.items()
            if city.kind(name).adds_up
        },
        forecasts=forecasts,
        evaluation=evaluation,
    )
