from dataclasses import replace

import numpy as np
import torch

from eupas.model.data.city import Table
from eupas.model.features.fitting import fit_inputs
from eupas.model.features.scalers import thinned
from eupas.model.settings import settings_for
from tests.conftest import CPU


def test_thinning_hides_a_stray_record_but_never_its_gradient():
    counts = torch.linspace(0, 100, 1_001).requires_grad_()
    kept = thinned(counts, 3)
    (slope,) = torch.autograd.grad(kept.sum(), counts)
    assert kept[0] == 0 and kept[10] < 0.12 and kept[-1] > 99.9
    assert slope.min() > 0 and slope.max() < 1.2


def test_a_phantom_in_a_rare_category_moves_the_features_far_less(city):
    pois = city.tables["pois"]
    rare = Table((*pois.categories, "zoo"), np.column_stack([pois.counts, np.arange(60) == 9]))

    def moved(resist):
        settings = settings_for(resist_phantoms=resist)
        inputs = fit_inputs(replace(city, tables={"pois": rare}), settings, CPU)
        before = inputs.features()["table:pois"]
        inputs.counts.values["pois"][0, -1] += 1
        return (inputs.features()["table:pois"] - before).norm()

    assert 0 < moved(True) < 0.05 * moved(False)


def test_trips_that_are_shares_are_not_all_thinned_away(city):
    shares = replace(city, trips=city.trips / city.trips.sum())
    inputs = fit_inputs(shares, settings_for(), CPU)
    assert thinned(inputs.counts.trips, inputs.thin).sum() > 0.5
