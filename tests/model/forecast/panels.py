"""Cities with several histories, and their forecasts without an encoder."""

from dataclasses import replace

import numpy as np
import torch
from scipy.sparse import csr_array

from eupas.model.data.city import COUNTED
from eupas.model.data.history import History
from eupas.model.forecast.panel import Panel
from eupas.model.forecast.places import Places
from tests.conftest import CPU
from tests.model.forecast.cities import START, city_of, draw, means


def simulated(seed=0, targets=2, **shape):
    """Counts and their means, [K, N, P] each."""
    rng = np.random.default_rng(seed)
    mean = means(rng, **{"n": 40, "periods": 30} | shape) / np.arange(1, targets + 1)[:, None, None]
    return draw(rng, mean), mean


def city_with(counts, period="month", unknown=()):
    """Targets a, b and so on, of counts [N, P] each. `unknown` is of the first alone."""
    cities = [city_of(own, period, () if k else unknown) for k, own in enumerate(counts)]
    names = dict(zip("abcdef", cities, strict=False))
    return replace(
        cities[0],
        targets={name: city.targets["y"] for name, city in names.items()},
        kinds=dict.fromkeys(names, COUNTED),
        histories={name: city.histories["y"] for name, city in names.items()},
    )


def history_of(counts, start=START):
    return History("month", start, csr_array(np.asarray(counts, float)))


def inputs_of(city, device=CPU):
    borders, areas = (
        torch.tensor(x, device=device) for x in (city.geography.borders, city.geography.areas)
    )
    places = Places(len(city), borders, areas.float(), {})
    return Panel.of(city, list(city.histories), device), places
