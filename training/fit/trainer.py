"""From a city to a checkpoint."""

from collections.abc import Mapping
from dataclasses import replace

import torch
from torch import Tensor

from eupas.model.arrays import Array, Ints
from eupas.model.data.city import City
from eupas.model.features.fitting import fit_inputs
from eupas.model.heads.fitting import Target, fit_heads
from eupas.model.heads.gaussian_process import Heads
from eupas.model.predictor import Forecasters, Predictor, Weights
from eupas.model.schemas.base import Progress, no_progress, stage
from eupas.model.settings import Settings
from eupas.model.storage.base import Base
from eupas.model.storage.checkpoint import Checkpoint
from eupas.model.transfer.network import BASE_EMBEDDING

from ..evaluate.evaluation import HeldOut, evaluate
from ..evaluate.folds import random_folds, spatial_folds
from ..transfer.matching import check_unseen, match
from ..transfer.transferred import with_transferred
from .encoder import train_encoder
from .forecasts import fit_forecasts

_ENCODED, _PREDICTED = 0.7, 0.9
"""Where those stages end on the progress bar."""


def train(
    city: City,
    settings: Settings,
    device: torch.device,
    progress: Progress | None = None,
    base: Base | None = None,
) -> Checkpoint:
    report, city = progress or no_progress, city.recorded()
    if base:
        check_unseen(base, city)
    inputs = fit_inputs(city, settings, device)
    matched = match(base, city, inputs.counts, inputs.regions) if base else None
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
    embedder = alone = Predictor(weights, inputs.regions, inputs.counts)
    if matched:
        weights = replace(weights, transfer=matched.transfer)
        embedder = Predictor(weights, matched.regions, inputs.counts)

    fits = {"served": (embedder, random_folds(city))}
    if city.geography:
        fits["spatial"] = embedder, spatial_folds(city)
    if matched:
        fits["alone"] = alone, random_folds(city)
    heads, held_out = stage(report, _ENCODED, _PREDICTED), {}
    for done, (name, (own, folds)) in enumerate(fits.items()):
        part = stage(heads, done / len(fits), (done + 1) / len(fits))
        found = fit_heads(own, _targets(city, own, folds), settings, name == "served", part)
        held_out[name] = HeldOut(folds, found.predictor.clean.targets.estimates())
        if name == "served":
            fitted = found

    embeddings = fitted.predictor.clean.embedding.numpy(force=True)
    predictor, forecasts = fit_forecasts(city, fitted.predictor, stage(report, _PREDICTED, 1))
    checkpoint = Checkpoint(
        city=city,
        settings=settings,
        predictor=predictor.stored(),
        embeddings=embeddings,
        estimates=held_out["served"].estimates,
        error_directions=_stored(city, fitted.error_directions),
        forecasts=forecasts,
        evaluation=evaluate(city, embeddings, forecasts, **held_out),
    )
    if matched:
        more = with_transferred(city, predictor, matched)
        checkpoint = replace(
            checkpoint,
            city=more.city,
            predictor=more.predictor.stored(),
            estimates=more.predictor.clean.targets.estimates(),
            error_directions=_stored(more.city, fitted.error_directions | more.error_directions),
            base=more.use,
            base_embeddings=more.predictor.description[BASE_EMBEDDING].numpy(force=True),
        )
    report(1.0)
    return checkpoint


def _targets(city: City, predictor: Predictor, folds: Ints) -> dict[str, Target]:
    device, transfer = predictor.counts.pairs.device, predictor.weights.transfer
    return {
        name: Target(
            torch.tensor(y, device=device),
            city.kind(name),
            torch.tensor(fold, device=device),
            transfer.guesses.get(name) if transfer else None,
        )
        for (name, y), fold in zip(city.targets.items(), folds.T, strict=True)
    }


def _stored(city: City, directions: Mapping[str, Tensor]) -> dict[str, Array]:
    """Only a target that adds up has totals."""
    return {n: x.half().numpy(force=True) for n, x in directions.items() if city.kind(n).adds_up}
