"""All that pretraining reads of one city. Its size has a limit, whatever the city's."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from eupas.model.data.city import City
from eupas.model.errors import EupasError
from eupas.model.features.fitting import fit_features
from eupas.model.features.groups import Inputs
from eupas.model.settings import Settings

from ..fit.batches import batches
from .standardising import standardise

ROWS = 4_096


@dataclass(frozen=True, eq=False)
class Sample:
    features: tuple[str, ...]
    volumes: tuple[str, ...]
    targets: tuple[str, ...]
    """The names of the columns."""
    x: Tensor
    v: Tensor
    """Centred on `volume_means`."""
    y: Tensor
    """[n, ...] each, of regions in a random order. Those with a known value come first."""
    known: int
    volume_means: Tensor
    volume_ranges: Tensor
    """[2, V]."""
    relations: tuple[str, ...]
    linked: Tensor
    """[m, F], the features of regions that were drawn with their neighbours and trips' ends."""
    trips: Tensor
    similarity: Tensor
    """Among those, as in a `Batch`."""


def sample_of(city: City, seed: int) -> Sample:
    settings = Settings(seed=seed)
    inputs = fit_features(city, settings, torch.device("cpu"))
    fitted = standardise(city, inputs.counts, inputs.regions)
    if not fitted:
        raise EupasError(
            f"{city.name} has no trips, tables or named attributes, so it has nothing to teach "
            "another city. Add some to its city.toml, or leave it out."
        )
    x, v = fitted.standardiser(Inputs(inputs.counts, fitted.regions))
    relations = inputs.relations.names
    batch = next(batches(city, inputs, relations, settings))
    order = np.random.default_rng(seed).permutation(len(city))
    unknown = np.isnan(city.observed[order]).all(1)
    rows = order[np.argsort(unknown, stable=True)][:ROWS]
    means = fitted.standardiser.volumes.mean
    return Sample(
        fitted.features,
        fitted.volumes,
        tuple(city.targets),
        x[rows],
        v[rows],
        torch.tensor(city.observed[rows]),
        min(int((~unknown).sum()), ROWS),
        means,
        torch.stack(v.aminmax(dim=0)) + means,
        relations,
        x if batch.rows is None else x[batch.rows],
        batch.trips,
        batch.similarity,
    )
