"""From a trained ensemble to what a base stores, with its test on the cities that were left out."""

import torch
from torch import Tensor

from eupas.model.heads.calibration import calibrate
from eupas.model.heads.fitting import reach
from eupas.model.schemas.transfer import BaseTarget, LeftOut
from eupas.model.transfer.network import Network

from .corpus import KEPT_VALUES, Corpus
from .ensemble import Ensemble, taught
from .levels import Levels
from .pretrained import Pretrained, Tested

DIMENSIONS = 32
_EVENED = 0.5


def finish(corpus: Corpus, ensemble: Ensemble) -> tuple[Pretrained, dict[str, BaseTarget]]:
    survey = _Survey(corpus, ensemble)
    for city in range(len(corpus)):
        survey.add(city)
    network = _merged(ensemble, survey.able / survey.able.sum(0), survey.units)
    outputs = torch.cat([network.to_targets, network.to_embedding], 1)
    through_units = (network.to_hidden * survey.active.mean) @ outputs
    direct = torch.nn.functional.pad(network.slopes, (0, DIMENSIONS))
    tested, cards = {}, {}
    for column, (name, kind) in enumerate(corpus.kinds.items()):
        scores, cities = None, (~survey.departures[:, column, 0].isnan()).nonzero()[:, 0]
        if len(torch.unique(corpus.places[cities])) > 1:
            tested[name], scores = _test(survey, column, cities)
        recorded = len(corpus.values[column])
        cards[name] = BaseTarget(cities=recorded, adds_up=kind.adds_up, left_out=scores)
    low, high = survey.ranges.unbind(1)
    pretrained = Pretrained(
        corpus.features,
        corpus.volumes,
        network,
        corpus.volume_spread,
        torch.stack([low.nan_to_num(torch.inf).amin(0), high.nan_to_num(-torch.inf).amax(0)]),
        survey.inputs.covariance,
        torch.cat([through_units, direct]),
        torch.tensor([warp.variation for warp in corpus.warps]),
        tested,
    )
    return pretrained, cards


class _Survey:
    """One pass of the ensemble over the cities.

    What it keeps of each is allocated beforehand, or the heap would fragment and grow with them.
    """

    def __init__(self, corpus: Corpus, ensemble: Ensemble) -> None:
        self.corpus, self._ensemble, self._taught = corpus, ensemble, taught(corpus.places)
        c, v, t = len(corpus), len(corpus.volumes), len(corpus.kinds)
        has = torch.tensor([[city in own for own in corpus.values] for city in range(c)])
        self.able = (self._taught.float() @ has.float() > 0).float()[:, None]
        """[MEMBERS, 1, T], one where a member has learnt a target from some city."""
        self.inputs, self.units, self.active = _Moments(), _Moments(), _Moments()
        self.within = [_Moments() for _ in range(t)]
        """Of the volumes and each target, about a city's own means."""
        self.means, self.ranges = torch.empty(c, v), torch.empty(c, 2, v)
        self.departures = torch.full((c, t, KEPT_VALUES), torch.nan)
        """Guessed at each city's kept values, by the members that never saw that city's."""

    def add(self, c: int) -> None:
        corpus, city = self.corpus, self.corpus[c]
        x, v, y = city.rows()
        v, units = v / corpus.volume_spread, self._ensemble.units(x)
        self.inputs.add(torch.cat([x, v], 1))
        self.units.add(units)
        self.active.add((units > 0).float())
        self.means[c] = city.volumes.widened(city.sample.volume_means, torch.nan)
        self.ranges[c] = city.volumes.widened(city.sample.volume_ranges, torch.nan)
        strangers = self.able * ~self._taught[:, c, None, None]
        guess = (self._ensemble(x, v) * strangers).sum(0) / strangers.sum(0)
        for column in (~y.isnan()).any(0).nonzero()[:, 0].tolist():
            rows = (~y[:, column].isnan()).nonzero()[:KEPT_VALUES, 0]
            self.departures[c, column, : len(rows)] = guess[rows, column] - guess[:, column].mean()
            both = torch.column_stack([v[rows], corpus.warps[column].forward(y[rows, column])])
            self.within[column].add(both - both.mean(0))


class _Moments:
    """Over cities, each with the same weight."""

    def __init__(self) -> None:
        self._cities, self._sum, self._squares = 0, torch.zeros(()), torch.zeros(())

    def add(self, x: Tensor) -> None:
        self._cities += 1
        self._sum, self._squares = self._sum + x.mean(0), self._squares + x.T @ x / len(x)

    @property
    def mean(self) -> Tensor:
        return self._sum / self._cities

    @property
    def covariance(self) -> Tensor:
        return self._squares / self._cities - self.mean.outer(self.mean)


def _merged(ensemble: Ensemble, shares: Tensor, units: _Moments) -> Network:
    """The members' mean as one network. Its embedding is the hidden units' principal components."""
    variances, axes = torch.linalg.eigh(units.covariance.double())
    # Part of the way to equal variances, since the first two would be most of every distance.
    variances = variances[-DIMENSIONS:].clamp(min=1e-9)
    kept = variances**_EVENED
    axes = (axes[:, -DIMENSIONS:] * (kept / variances / kept.sum()).sqrt()).float()
    return Network(
        ensemble.hidden.weight.T,
        ensemble.hidden.bias,
        (ensemble.to_targets * shares).flatten(0, 1),
        (ensemble.slopes * shares).sum(0),
        axes,
        units.mean @ axes,
    )


def _test(survey: _Survey, column: int, cities: Tensor) -> tuple[Tested, LeftOut]:
    corpus, within = survey.corpus, survey.within[column].covariance
    warp, places = corpus.warps[column], corpus.places[cities]
    values = [corpus.values[column][city] for city in cities.tolist()]
    guesses = [g[: len(y)] for g, y in zip(survey.departures[cities, column], values, strict=True)]
    medians = [(warp.forward(y) - g).median() for y, g in zip(values, guesses, strict=True)]
    volumes = (survey.means[cities] / corpus.volume_spread).double()
    levels = Levels(within[:-1, :-1], within[:-1, -1], volumes, torch.stack(medians), places)
    left_out = levels.left_out(torch.ones(volumes.shape[1], dtype=torch.bool))
    centre = torch.cat([g.double() + level for g, level in zip(guesses, left_out, strict=True)])
    y = torch.cat(values)
    calibration, variance = calibrate(y, centre, torch.ones_like(y), warp)
    of_values = places.repeat_interleave(torch.tensor([len(own) for own in values]))
    plain = torch.stack([y[of_values != place].median() for place in places])
    errors = warp.clamp(warp.inverse(centre)) - y, torch.cat([*map(torch.sub, values, plain)])
    stated = list(corpus.kinds.values())[column].range
    tested = Tested(
        warp,
        y.new_tensor(stated) if stated else None,
        reach(warp.forward(y)),
        levels,
        calibration,
        variance,
    )
    return tested, LeftOut(
        mae=float(errors[0].abs().mean()), plain_mae=float(errors[1].abs().mean())
    )
