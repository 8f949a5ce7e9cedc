"""From a city to a checkpoint."""

from dataclasses import replace

import torch

from eupas.model.arrays import Ints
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

    served = random_folds(city)
    fits = {"served": (embedder, served)}
    if city.geography:
        fits["spatial"] = embedder, spatial_folds(city)
    if matched:
        fits["alone"] = alone, served
    heads, held_out = stage(report, _ENCODED, _PREDICTED), {}
    for done, (name, (own, folds)) in enumerate(fits.items()):
        part = stage(heads, done / len(fits), (done + 1) / len(fits))
        found = fit_heads(own, _targets(city, own, folds), settings, name == "served", part)
        held_out[name] = HeldOut(folds, found.predictor.clean.targets.estimates())
        if name == "served":
            fitted = found

    embeddings = fitted.predictor.clean.embedding.numpy(force=True)
    predictor, forecasts = fit_forecasts(city, fitted.predictor, stage(report, _PREDICTED, 1))
    evaluation = evaluate(city, embeddings, forecasts, **held_out)
    estimates, directions = held_out["served"].estimates, fitted.error_directions
    use = base_embeddings = None
    if matched:
        more = with_transferred(city, predictor, matched)
        city, predictor, use = more.city, more.predictor, more.use
        estimates = predictor.clean.targets.estimates()
        directions = directions | more.error_directions
        base_embeddings = predictor.description[BASE_EMBEDDING].numpy(force=True)
    report(1.0)
    return Checkpoint(
        city=city,
        settings=settings,
        predictor=predictor.stored(),
        embeddings=embeddings,
        estimates=estimates,
        error_directions={
            name: rows.half().numpy(force=True)
            for name, rows in directions.items()
            if city.kind(name).adds_up
        },
        forecasts=forecasts,
        evaluation=evaluation,
        base=use,
        base_embeddings=base_embeddings,
    )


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
