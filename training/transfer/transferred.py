"""Serves a base's targets in a city that knows none of their values."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from eupas.model.data.city import City, TargetKind
from eupas.model.data.regions import TargetRegions
from eupas.model.heads.gaussian_process import Head
from eupas.model.predictor import Predictor
from eupas.model.schemas.transfer import BaseUse, TransferredTarget
from eupas.model.tensors import mapped
from eupas.model.transfer.network import BASE_TARGETS, BASE_VOLUMES

from .matching import ENOUGH, Match
from .pretrained import Tested

_FAR = 1.0
"""A level may come from volumes past the base's by this many of the target's own deviations."""
_DRAWS = 64
_NEARBY, _NEARBY_KM = 0.4, 3.0
"""The share of a region's own error that it has in common with those within about that distance."""


@dataclass(frozen=True, eq=False)
class Transferred:
    city: City
    predictor: Predictor
    """Both with the further targets."""
    error_directions: dict[str, Tensor]
    use: BaseUse


def with_transferred(city: City, predictor: Predictor, match: Match) -> Transferred:
    base, pretrained = match.base, match.pretrained
    means = match.volumes.widened(match.transfer.standardiser.volumes.mean.cpu(), torch.nan)
    volumes = (means / pretrained.volume_spread).double()
    heads, regions = dict(predictor.weights.heads.targets), dict(predictor.regions.targets)
    # What shows in one target is a sign that the counts mean something else, for all of them.
    far = any(tested.levels.beyond(volumes) > _FAR for tested in pretrained.tested.values())
    kinds, directions, served, withheld = {}, {}, {}, {}
    for column, (name, card) in enumerate(base.card.targets.items()):
        if any(guess.column == column for guess in match.transfer.guesses.values()):
            continue
        tested, share = pretrained.tested.get(name), float(match.shares[column])
        if tested is None:
            withheld[name] = "Too few of the base's cities have it to tell how far off it would be."
        elif share < ENOUGH:
            withheld[name] = f"This city has only {share:.0%} of the inputs that it rests on."
        elif far:
            withheld[name] = (
                "This city's counts are far from those of every city in the base. Its regions may "
                "be of another size, or its counts of another period or kind."
            )
        else:
            level, own = _variances(tested, volumes, match.lost[column])
            heads[name] = _head(predictor, match, column, tested, tested.levels.at(volumes))
            first = predictor.counts.pairs.new_zeros(len(city))
            regions[name] = TargetRegions(first, (level + own).repeat(len(city)).to(first.device))
            directions[name] = _directions(city, float(level / (level + own)))
            ends = tested.range
            stated = None if ends is None else (float(ends[0]), float(ends[1]))
            kinds[name] = TargetKind(card.adds_up, stated)
            served[name] = TransferredTarget(**dict(card), matched=share)
    unknown = {name: np.full(len(city), np.nan) for name in served}
    use = BaseUse(
        digest=base.digest,
        cities=base.card.cities,
        matched=match.share,
        inputs=match.inputs,
        lacking=match.lacking,
        corrected=list(match.transfer.guesses),
        transferred=served,
        withheld=withheld,
    )
    return Transferred(
        replace(
            city,
            targets={**city.targets, **unknown},
            kinds={**city.kinds, **kinds},
            transferred=tuple(served),
        ),
        predictor.with_heads(replace(predictor.weights.heads, targets=heads), regions),
        directions,
        use,
    )


def _variances(tested: Tested, volumes: Tensor, lost: Tensor) -> tuple[Tensor, Tensor]:
    """Of the level's error, and of a region's besides, before the calibration's factor."""
    levels, calibration = tested.levels, tested.calibration
    factor = calibration.variance_factor(levels.levels.mean())
    in_test = levels.squared_error(torch.ones_like(volumes, dtype=torch.bool))
    level = levels.variance(~volumes.isnan()).maximum(in_test) + levels.beyond(volumes).square()
    own = (tested.variance * factor - in_test).clamp(min=1e-3) + lost
    return level / factor, own / factor


def _head(predictor: Predictor, match: Match, column: int, tested: Tested, level: Tensor) -> Head:
    """One whose mean is its prior. The level goes into the scale, so that zero is typical."""
    heads, warp, scaler = predictor.weights.heads, tested.warp, match.transfer.standardiser.volumes
    ranges = match.volumes.narrowed(match.pretrained.volume_ranges.T).T
    head = Head(
        weights=dict.fromkeys(heads.kernels, level.new_zeros(())),
        alpha=level.new_zeros(len(next(iter(heads.support.values())))),
        limits=tested.limits - level,
        ranges={BASE_VOLUMES: scaler(ranges.to(scaler.mean))},
        warp=replace(warp, mean=warp.mean + level * warp.spread),
        calibration=replace(tested.calibration, pivot=tested.calibration.pivot - level),
        prior={BASE_TARGETS: torch.eye(len(match.shares), dtype=torch.float64)[column]},
    )
    return mapped(lambda x: x[None].to(scaler.mean.device), head)


def _directions(city: City, shared: float) -> Tensor:
    """[N, R], as a head's. An error in the level is in every region, so a total keeps it."""
    rng = np.random.default_rng(0)
    own = rng.normal(size=(len(city), _DRAWS))
    if city.geography:
        phases = city.geography.centres @ rng.normal(size=(2, _DRAWS // 2)) / _NEARBY_KM
        waves = np.hstack([np.cos(phases), np.sin(phases)]) * np.sqrt(2)
        own = np.sqrt(1 - _NEARBY) * own + np.sqrt(_NEARBY) * waves
    apart = normalize(torch.tensor(own)) * np.sqrt(1 - shared)
    return torch.nn.functional.pad(apart, (1, 0), value=np.sqrt(shared))
