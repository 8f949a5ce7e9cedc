"""Small cities, and quick ways to train them."""

from dataclasses import replace

import numpy as np
import torch

from eupas.model.data.city import Table
from eupas.model.settings import BaseSettings, settings_for
from eupas.training.fit.trainer import train
from eupas.training.geography import measure
from eupas.training.transfer.pretraining import pretrain

CPU = torch.device("cpu")


def quick(city, base, device=CPU, **settings):
    return train(city, settings_for(**{"epochs": 2, "defence": 0} | settings), device, base=base)


def brief(cities, steps=10, output=None, device=CPU, **options):
    return pretrain(cities, BaseSettings(steps=steps), device, output, **options)


def unlabelled(city, **changes):
    return replace(city, targets={}, histories={}, **changes)


def without_trips(city, **changes):
    trips = 0 * city.trips
    trips.eliminate_zeros()
    return replace(city, trips=trips, **changes)


def part(city, rows):
    """These regions, in this order."""
    return replace(
        city,
        ids=tuple(np.take(city.ids, rows).tolist()),
        trips=city.trips[rows][:, rows],
        tables={name: Table(t.categories, t.counts[rows]) for name, t in city.tables.items()},
        targets={name: y[rows] for name, y in city.targets.items()},
        attributes={name: x[rows] for name, x in city.attributes.items()},
        geography=city.geography and measure(city.geography.shapes[rows]),
        histories={},
        names=None,
        districts=None,
    )
