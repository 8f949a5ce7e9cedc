"""From a city to a checkpoint."""

from collections.abc import Callable

import torch

from eupas.model.arrays import Ints
from eupas.model.data.city import City
from eupas.model.features.fitting import fit_inputs
from eupas.model.heads.fitting import CrossFit, Target, fit_heads
from eupas.model.heads.gaussian_process import Heads
from eupas.model.predictor import Predictor, Weights
from eupas.model.settings import Settings
from eupas.model.storage.checkpoint import Checkpoint

from ..evaluate.evaluation import HeldOut, evaluate
from ..evaluate.folds import random_folds, spatial_folds
from .encoder import train_encoder

_ENCODER_SHARE = 0.8
"""Of the progress bar."""


def train(
    city: City,
    settings: Settings,
    device: torch.device,
    progress: Callable[[float], None] | None = None,
) -> Checkpoint:
    report = progress or (lambda fraction: None)
    inputs = fit_inputs(city, settings, device)
    encoder, scaler = train_encoder(city, inputs, settings, lambda x: report(_ENCODER_SHARE * x))
    weights = Weights(inputs.groups, inputs.relations, encoder, scaler, Heads({}, {}, {}))
    embedder = Predictor(weights, inputs.regions, inputs.counts)

    def cross_fit(folds: Ints) -> tuple[CrossFit, HeldOut]:
        targets = {
            name: Target(
                torch.tensor(y, device=device), city.kind(name), torch.tensor(fold, device=device)
            )
            for (name, y), fold in zip(city.targets.items(), folds.T, strict=True)
        }
        fitted = fit_heads(embedder, targets, settings)
        return fitted, HeldOut(folds, fitted.predictor.clean.targets.estimates())

    fitted, served = cross_fit(random_folds(city))
    report((1 + _ENCODER_SHARE) / 2)
    spatial = cross_fit(spatial_folds(city))[1] if city.geography else None
    embeddings = fitted.predictor.clean.embedding.numpy(force=True)
    evaluation = evaluate(city, embeddings, served, spatial)
    report(1.0)
    return Checkpoint(
        city=city,
        settings=settings,
        predictor=fitted.predictor.stored(),
        embeddings=embeddings,
        estimates=served.estimates,
        error_directions={
            name: directions.half().numpy(force=True)
            for name, directions in fitted.error_directions.items()
            if city.kind(name).adds_up
        },
        evaluation=evaluation,
    )
