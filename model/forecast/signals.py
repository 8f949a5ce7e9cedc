"""What a region's share of the next events is forecast from.

Each signal is [K, N, O], for K targets, N regions and O origins. None reads the period of its
origin, or a later one.
"""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from .panel import Panel
from .places import Places

_REPEATS, _TRUST = 8.0, 2.0
"""In events."""


@dataclass(frozen=True)
class Recipe:
    half_lives: tuple[float, float, float, float, float]
    """In periods, shortest first."""
    cycle: float
    commonest: tuple[int, ...]
    """The targets that every other one reads by themselves."""
    priors: dict[str, float]
    """The events by which each ratio is pulled towards one."""


@dataclass(frozen=True, eq=False)
class Signals:
    panel: Panel
    places: Places
    recipe: Recipe
    origins: Tensor
    """[O], each the first period to be forecast."""

    def guesses(self) -> dict[str, Tensor]:
        """At the shares. Each adds up to one over the regions that a target covers."""
        places, own = self.places, self._levels["own"]
        found = {name: level[..., -1] for name, level in self._levels.items()}
        long = found["own"]
        even = self.panel.known[..., None].expand_as(long).float()
        found |= {"own, medium": own[..., -2], "own, recent": own[..., -3], "even": even}
        # In a sparse region, a second event says more about the future than the first did.
        for name, level in {"repeats": long, "repeats, medium": own[..., -2]}.items():
            found[name] = level.square() / (level + _REPEATS)
        if places.areas is not None:
            found["area"] = even * places.areas[:, None]
        if len(own) > 1:
            found["others"] = _of_others(long)
        if len(own) > 1 and "district" in found:
            district = found["district"] + 0.1 * long.mean(1, keepdim=True) + 1e-9
            found["others, mixed"] = found["others"] * district / district.sum(0)
        for name, basis in places.bases.items():
            root = (long + 1e-6).sqrt()
            found[name] = (root.mean(1, keepdim=True) + basis @ (basis.T @ root)).relu().square()
        return {name: _shares((x + 1e-12) * even) for name, x in found.items()}

    def corrections(self, base: Tensor) -> dict[str, Tensor]:
        """Logarithms of the recorded over what the shares `base` would give, and of levels."""
        recorded, totals = self._levels, self._totals(self._weights)
        smoothed = self.places.views(base)
        due = {name: x[..., None] * totals for name, x in smoothed.items()}
        own, found = recorded["own"], {}

        def add(name: str, top: Tensor, bottom: Tensor, half_lives: slice) -> None:
            ratios = self._log_ratio(name, top[..., half_lives], bottom[..., half_lives])
            found.update({f"{name} {j}": x for j, x in enumerate(ratios.unbind(-1))})

        add("own", own, due["own"], slice(None))
        add("sparse", own, due["own"], slice(1, None, 2))
        add("without bursts", self.panel.filtered(self._weights, self._capped), own, slice(2, 4))
        if "district" in due:
            add("neighbours", recorded["neighbours"], due["neighbours"], slice(0, None, 2))
            add("district", recorded["district"], due["district"], slice(1, 4))
        if len(own) > 1:
            add("others", _of_others(own), _of_others(due["own"]), slice(1, 4))
        if len(own) > 1 and "district" in due:
            top, bottom = _of_others(recorded["district"]), _of_others(due["district"])
            add("others' district", top, bottom, slice(1, None, 2))
        levels = {name: (x * self.places.regions + 0.05).log() for name, x in smoothed.items()}
        found |= {f"level, {name}": level for name, level in levels.items()}
        found["high level"] = levels["own"].relu()
        found |= {f"count {unit}": (self.record / unit).log1p() for unit in (2, 10)}
        for k in self.recipe.commonest:
            found[f"level of target {k}"] = levels["own"][k].expand_as(base)
            found[f"drift of target {k}"] = found["own 2"][k].expand_as(base)
        # What lies around a region may matter less, once it has a record of its own.
        trust = self.record / (self.record + _TRUST)
        for name, x in list(found.items()):
            if name.startswith("level"):
                found[f"trusted {name}"] = trust * (x - (base * x).sum(1, keepdim=True))
        found["trust"] = trust
        for name, basis in self.places.bases.items():
            found[f"drift by {name}"] = basis @ (basis.T @ found["own 2"])
        return found

    def seasons(self, steps: Tensor) -> dict[str, Tensor]:
        """Log ratios of a time of the cycle to what the city's own season would give it.

        The time is the mean over each row of `steps` [O, S] ahead. O here or in the origins is 1.
        """
        cycle, age = self.recipe.cycle, self._age
        if cycle <= 1:
            return {}
        past = (age >= cycle / 2) * 0.5 ** (age.relu() / (2 * self.recipe.half_lives[-1]))
        closeness = torch.cos(2 * torch.pi * (age[..., None] + steps) / cycle) - 1
        alike = past * (2 * closeness).exp().mean(-1)
        weights = torch.stack([alike, past.expand_as(alike)], -1)
        totals = self._totals(weights)
        own = self.panel.filtered(weights) * (totals[..., :1] / (totals + 1e-9))
        views = {"season": own}
        if len(own) > 1:
            views["others' season"] = _of_others(own)
        if self.places.borders.numel():
            views["district's season"] = self.places.views(own.sum(0, keepdim=True))["district"]
        ratios = {name: self._log_ratio(name, *x.unbind(-1)) for name, x in views.items()}
        return {name: ratio.expand(len(own), -1, -1) for name, ratio in ratios.items()}

    @property
    def record(self) -> Tensor:
        """Each region's events so far, discounted by the longest half-life."""
        return self._levels["own"][..., -1]

    def _log_ratio(self, name: str, top: Tensor, bottom: Tensor) -> Tensor:
        return ((top + self.recipe.priors[name]) / (bottom + self.recipe.priors[name])).log()

    def _totals(self, weights: Tensor) -> Tensor:
        """[K, 1, ...], the city's totals times weights [P, ...]."""
        return torch.einsum("kp,p...->k...", self.panel.totals, weights)[:, None]

    @cached_property
    def _age(self) -> Tensor:
        """[P, O]: 0 for the period before the origin, and negative from the origin on."""
        periods = torch.arange(self.panel.length, device=self.origins.device)
        return (self.origins - 1 - periods[:, None]).float()

    @cached_property
    def _weights(self) -> Tensor:
        """[P, O, half-lives]."""
        age = self._age[..., None]
        # The floor keeps out subnormal numbers, on which a CPU is many times slower.
        halvings = (age.relu() / age.new_tensor(self.recipe.half_lives)).clamp(max=40)
        return torch.exp2(-halvings).where(age >= 0, 0)

    @cached_property
    def _levels(self) -> dict[str, Tensor]:
        return self.places.views(self.panel.filtered(self._weights))

    @cached_property
    def _capped(self) -> Tensor:
        """[E]: each count, cut to what is usual given the region's share of the earlier ones."""
        values, totals, (row, period) = self.panel.values, self.panel.totals, self.panel.cells
        usual = self.panel.earlier_shares() * totals[row // self.places.regions, period]
        return values.minimum(usual + 0.5 + 1.2 * (usual + 1e-6).sqrt())


def _of_others(x: Tensor) -> Tensor:
    return (x.sum(0) - x).relu()


def _shares(x: Tensor) -> Tensor:
    return x / x.sum(1, keepdim=True)
