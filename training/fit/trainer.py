"""From a city to a checkpoint."""

from collections.abc import Callable

import torch

from eupas.model.arrays import Ints
from eupas.model.data.city import City
from eupas.model.errors import EupasError
from eupas.model.heads.fitting import fit_heads
from eupas.model.heads.gaussian_process import Heads
from eupas.model.heads.kernels import EMBEDDING
from eupas.model.predictor import EMBEDDING_NORM, Predictor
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
    # torch's layers draw their initial weights from the global generator.
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(settings.seed)
        predictor = Predictor(city, settings, device)
        train_encoder(predictor, lambda done: report(_ENCODER_SHARE * done))
    predictor.requires_grad_(False).eval()
    features = predictor.describe(predictor.counts)
    if not all(x.isfinite().all() for x in features.values()):
        raise EupasError("Training diverged: the embeddings are not finite. Lower learning_rate.")

    def cross_fit(folds: Ints) -> tuple[Heads, HeldOut]:
        if not city.targets:
            return predictor.heads, HeldOut(folds, city.observed, city.observed, city.observed)
        heads = fit_heads(predictor, features, torch.tensor(folds, device=device))
        prediction = heads(features)
        answers = (x.numpy(force=True) for x in (prediction, *heads.interval(prediction)))
        return heads, HeldOut(folds, *answers)

    predictor.heads, served = cross_fit(random_folds(city))
    report((1 + _ENCODER_SHARE) / 2)
    spatial = cross_fit(spatial_folds(city))[1] if city.geography else None
    embeddings = (EMBEDDING_NORM * features[EMBEDDING]).numpy(force=True)
    evaluation = evaluate(city, embeddings, served, spatial)
    report(1.0)
    return Checkpoint(
        city=city,
        settings=settings,
        weights={name: x.numpy(force=True) for name, x in predictor.state_dict().items()},
        embeddings=embeddings,
        prediction=served.prediction,
        lower=served.lower,
        upper=served.upper,
        evaluation=evaluation,
    )
