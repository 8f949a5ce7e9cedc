"""From a trained ensemble to what a base stores, with its test on the cities that were left out."""

from dataclasses import dataclass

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
    has = torch.tensor([[c in own for own in corpus.values] for c in range(len(corpus))]).float()
    lessons = taught(corpus.places)
    able = (lessons.float() @ has > 0).float()[:, None]
    inputs, units, active = _Moments(), _Moments(), _Moments()
    guesses: list[dict[int, _Guesses]] = [{} for _ in corpus.kinds]
    means, ranges = [], []
    for c in range(len(corpus)):
        city = corpus[c]
        x, v, y = city.rows()
        v, hidden = v / corpus.volume_spread, ensemble.units(x)
        inputs.add(torch.cat([x, v], 1))
        units.add(hidden)
        active.add((hidden > 0).float())
        means.append(city.volumes.widened(city.sample.volume_means, torch.nan))
        ranges.append(city.volumes.widened(city.sample.volume_ranges, torch.nan))
        strangers = able * ~lessons[:, c, None, None]
        guess = (ensemble(x, v) * strangers).sum(0) / strangers.sum(0)
        for column in (has[c].bool() & (strangers.sum((0, 1)) > 0)).nonzero()[:, 0].tolist():
            rows = (~y[:, column].isnan()).nonzero()[:KEPT_VALUES, 0]
            centred = guess[rows, column] - guess[:, column].mean()
            guesses[column][c] = _Guesses(centred.double(), v[rows].double())

    network = _merged(ensemble, able / able.sum(0), units)
    through = (network.to_hidden * active.mean) @ torch.cat(
        [network.to_targets, network.to_embedding], 1
    )
    direct = torch.nn.functional.pad(network.slopes, (0, DIMENSIONS))
    ends = torch.stack(ranges)
    low, high = ends[:, 0].nan_to_num(torch.inf), ends[:, 1].nan_to_num(-torch.inf)
    tested, cards = {}, {}
    for column, (name, kind) in enumerate(corpus.kinds.items()):
        scores = None
        if len(torch.unique(corpus.places[list(guesses[column])])) > 1:
            volumes = torch.stack(means) / corpus.volume_spread
            tested[name], scores = _test(corpus, column, guesses[column], volumes.double())
        cities = len(corpus.values[column])
        cards[name] = BaseTarget(cities=cities, adds_up=kind.adds_up, left_out=scores)
    pretrained = Pretrained(
        corpus.features,
        corpus.volumes,
        network,
        corpus.volume_spread,
        torch.stack([low.amin(0), high.amax(0)]),
        inputs.covariance,
        torch.cat([through, direct]),
        torch.tensor([warp.variation for warp in corpus.warps]),
        tested,
    )
    return pretrained, cards


@dataclass(frozen=True, eq=False)
class _Guesses:
    """At a city's kept values of one target, by the members that never saw that city's."""

    departures: Tensor
    volumes: Tensor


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


def _test(
    corpus: Corpus, column: int, guesses: dict[int, _Guesses], volumes: Tensor
) -> tuple[Tested, LeftOut]:
    warp, cities = corpus.warps[column], list(guesses)
    values, places = [corpus.values[column][c] for c in cities], corpus.places[cities]
    moments, medians = _Moments(), []
    for own, y in zip(guesses.values(), values, strict=True):
        both = torch.column_stack([own.volumes, warp.forward(y)])
        moments.add(both - both.mean(0))
        medians.append((warp.forward(y) - own.departures).median())
    within = moments.covariance
    levels = Levels(
        within[:-1, :-1], within[:-1, -1], volumes[cities], torch.stack(medians), places
    )
    left_out = levels.left_out(torch.ones(volumes.shape[1], dtype=torch.bool))
    centre = torch.cat([g.departures + x for g, x in zip(guesses.values(), left_out, strict=True)])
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
