"""From counts to features, differentiably."""

import numpy as np
import torch
from scipy.sparse import coo_array
from torch import Tensor

from model.arrays import Array
from model.city import City
from model.counts import Counts
from model.frozen import Frozen

FLOW_COMPONENTS = 16
TABLE_COMPONENTS = 48
_DENSE_FLOWS = 512
_ANSCOMBE = 3 / 8
"""sqrt(c + 3/8) evens out the noise of counts, and has a finite slope at zero."""


class Features(Frozen):
    """Named groups [N, F] of features, each centred and of unit mean squared norm.

    `volume`    how many trips start, end and stay in the region, its tables' totals, its area
    `table_i`   the counts of each table
    `mix`       the tables' shares, whatever the volume
    `flows`     the log counts of trips to and from each region, on their singular vectors
    `partners`  the shares of those trips, likewise
    `place`     the region's centre, where there are polygons
    """

    def __init__(self, city: City) -> None:
        super().__init__()
        self._geography = city.geography

    def forward(self, counts: Counts) -> dict[str, Tensor]:
        origin, destination = counts.pairs
        trips, zeros = counts.trips, counts.trips.new_zeros(counts.regions)
        departures = zeros.index_add(0, origin, trips)
        arrivals = zeros.index_add(0, destination, trips)
        local = zeros.index_add(0, origin, trips * (origin == destination))
        totals = [table.sum(1) for table in counts.tables]
        volume = _root(torch.stack([departures, arrivals, local, *totals], 1))

        groups = {}
        shares = []
        for i, (table, total) in enumerate(zip(counts.tables, totals, strict=True)):
            roots = _root(table) - _ANSCOMBE**0.5
            groups[f"table_{i}"] = self._narrowed(f"table_{i}", roots)
            shares.append(self._narrowed(f"mix_{i}", roots / (total[:, None] + 1).sqrt()))
        groups["mix"] = torch.cat(shares, 1)

        logs, roots = trips.log1p(), _root(trips) - _ANSCOMBE**0.5
        groups["flows"] = torch.cat(self._flows("flows", counts, logs), 1)
        heavy = self._flows("heavy", counts, roots)
        groups["heavy"] = torch.cat(heavy, 1)
        out, back = (departures + 1).rsqrt(), (arrivals + 1).rsqrt()
        a = self._flows("partners_a", counts, roots * out.index_select(0, origin))[0]
        b = self._flows("partners_b", counts, roots * back.index_select(0, destination))[1]
        groups["partners"] = torch.cat([a, b], 1)

        if geography := self._geography:
            area = self.value("area", lambda: trips.new_tensor(geography.areas))
            volume = torch.cat([volume, (area[:, None] / area.mean()).sqrt()], 1)
            groups["place"] = self.value("centres", lambda: trips.new_tensor(geography.centres))
        centred = {name: self.centred(name, x) for name, x in groups.items()}
        return {"volume": self.centred("volume", volume, by_column=True)} | centred

    def _narrowed(self, name: str, x: Tensor) -> Tensor:
        """A wide table on its leading singular vectors."""
        if x.shape[1] <= TABLE_COMPONENTS:
            return x
        return x @ self.value(
            f"{name}_basis",
            lambda: x.new_tensor(_basis((x - x.mean(0)).numpy(force=True), TABLE_COMPONENTS)),
        )

    def _flows(self, name: str, counts: Counts, values: Tensor) -> list[Tensor]:
        return [
            self._projected(f"{name}_{i}", counts.regions, pairs, values)
            for i, pairs in enumerate((counts.pairs, counts.pairs.flip(0)))
        ]

    def _projected(self, name: str, n: int, pairs: Tensor, values: Tensor) -> Tensor:
        """The rows of a sparse [N, N] matrix on its leading singular vectors."""

        def fit() -> Tensor:
            matrix = coo_array((values.numpy(force=True), tuple(pairs.numpy(force=True))), (n, n))
            return values.new_tensor(_basis(matrix.tocsr(), FLOW_COMPONENTS))

        basis = self.value(f"{name}_basis", fit)
        rows, columns = pairs
        if n <= _DENSE_FLOWS:
            return (
                values.new_zeros(n * n).index_add(0, rows * n + columns, values).view(n, n) @ basis
            )
        terms = values[:, None] * basis.index_select(0, columns)
        return values.new_zeros(n, basis.shape[1]).index_add(0, rows, terms)


def _root(counts: Tensor) -> Tensor:
    return (counts + _ANSCOMBE).sqrt()


def _basis(matrix: Array, components: int) -> Array:
    """[F, k], the leading right singular vectors."""
    from sklearn.utils.extmath import randomized_svd

    k = min(components, *matrix.shape)
    return np.asarray(randomized_svd(matrix.astype(np.float64), k, random_state=0)[2].T)
