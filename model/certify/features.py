"""Each feature's range over a budget, from the measures themselves run on intervals."""

from dataclasses import dataclass, replace
from typing import Any, cast

import torch
from torch import Tensor

from ..data.city import TRIPS
from ..data.counts import Counts
from ..features.groups import Inputs, with_thinned_trips
from ..interval import Interval
from ..predictor import Predictor
from ..transfer.network import Network
from .network import NetworkInput


def feature_ranges(predictor: Predictor, low: Counts, high: Counts) -> dict[str, Interval]:
    """For all counts between these two, cell by cell."""
    ranges: Any = {name: Interval(x, high.values[name]) for name, x in low.values.items()}
    counts, weights = replace(low, values=ranges), predictor.weights
    inputs = _RangeInputs(with_thinned_trips(counts, weights.thin), predictor.regions)
    found = {name: g.scaler(g.measure(inputs)) for name, g in weights.features.items()}
    if transfer := weights.transfer:
        plain: Any = transfer.network

        def network(x: Any, volumes: Any) -> Any:
            return plain(NetworkInput(Interval.of(x)), Interval.of(volumes))

        on_ranges = replace(transfer, network=cast(Network, network))
        found |= on_ranges(_RangeInputs(counts, predictor.regions))
    return {name: Interval.of(x) for name, x in found.items()}


@dataclass(frozen=True, eq=False)
class _RangeInputs(Inputs):
    def trip_products(self, values: Any, x: Tensor) -> list[Any]:
        plain = Inputs(self.counts, self.regions)
        both = values.linear(lambda v, bases: torch.stack(plain.trip_products(v, bases)), x)
        return [both[end] for end in range(len(x))]

    def trip_means(self, values: Any) -> Any:
        """As a departure from a mean m. Plainly, a weight could rise in a sum and fall in its
        divisor: (sum of w x) / (sum of w + 1) = m + (sum of w (x - m) - m) / (sum of w + 1)."""
        counts, trips, ranges = (
            self.counts,
            Interval.of(self.counts.trips),
            [*map(Interval.of, values)],
        )
        middle = replace(counts, values={TRIPS: (trips.low + trips.high) / 2})
        m = Inputs(middle, self.regions).trip_means([(x.low + x.high) / 2 for x in ranges])
        gaps: Any = [x - m[counts.pairs[end], end] for end, x in enumerate(ranges)]
        plain, centred = (Interval.of(Inputs.trip_means(self, x)) for x in (values, gaps))
        return plain & (centred - Interval.of(m) / (self.ends + 1) + m)
