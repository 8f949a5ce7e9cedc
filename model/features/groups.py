"""From counts to features, differentiably."""

import numpy as np
import torch
from scipy.sparse import coo_array
from torch import Tensor
from torch.nn.functional import embedding_bag

from ..arrays import Array
from ..data.city import City
from ..data.counts import Counts
from .scalers import Frozen

FLOW_COMPONENTS = 16
TABLE_COMPONENTS = 48
_DENSE_REGIONS = 512
_ANSCOMBE = 3 / 8
"""sqrt(c + 3/8) evens out the noise of counts, and has a finite slope at zero."""


class Features(Frozen):
    """Named groups [N, F] of features, each centred and of unit mean squared norm.

    volume      trips that start, end and stay in the region, its tables' totals, its area
    table_i     the counts of each table
    mix         the tables' shares, whatever the volume
    log_flows, root_flows, flows
                trips to and from each other region, on three scales, on their singular vectors
    partners    the same at unit length: where the trips go, whatever their number
    density, place
                the tables' counts by area, and the region's centre, where there are polygons
    """

    def __init__(self, city: City) -> None:
        super().__init__()
        self._geography = city.geography

    def forward(self, counts: Counts) -> dict[str, Tensor]:
        origin, destination = counts.pairs
        trips, zeros = counts.trips, counts.trips.new_zeros(counts.regions)
        ends = [zeros.index_add(0, end, trips) for end in (origin, destination)]
        local = zeros.index_add(0, origin, trips * (origin == destination))
        totals = [table.sum(1) for table in counts.tables]
        volume = _root(torch.stack([*ends, local, *totals], 1))

        tables = [self._narrowed(f"table_{i}", _root(t)) for i, t in enumerate(counts.tables)]
        groups = {f"table_{i}": table for i, table in enumerate(tables)}
        shares = [t * (total[:, None] + 1).rsqrt() for t, total in zip(tables, totals, strict=True)]
        groups["mix"] = torch.cat(shares, 1)

        scales = torch.stack([trips.log1p(), _root(trips), trips])
        out = self._flows("out", counts.regions, origin, destination, scales)
        back = self._flows("in", counts.regions, destination, origin, scales)
        flows = torch.cat([out, back], 2)
        groups |= zip(("log_flows", "root_flows", "flows", "partners"), flows, strict=True)

        if geography := self._geography:
            area = self.value("area", lambda: trips.new_tensor(geography.areas))
            side = (area[:, None] / area.mean()).sqrt()
            volume = torch.cat([volume, side], 1)
            # The floor keeps a sliver of a polygon from being the densest place in the city.
            groups["density"] = torch.cat(tables, 1) / side.clamp(min=side.median() / 4)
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

    def _flows(self, name: str, n: int, rows: Tensor, columns: Tensor, scales: Tensor) -> Tensor:
        """[4, N, k]: each of scales [3, E] as a matrix, then the last with unit rows."""
        squares = scales.new_zeros(n).index_add(0, rows, scales[-1].square())
        values = torch.cat([scales, scales[-1:] * (squares + 1).rsqrt().index_select(0, rows)])

        def fit() -> Tensor:
            at = rows.numpy(force=True), columns.numpy(force=True)
            matrices = (coo_array((v, at), (n, n)).tocsr() for v in values.numpy(force=True))
            return values.new_tensor(np.stack([_basis(m, FLOW_COMPONENTS) for m in matrices]))

        bases = self.value(f"{name}_bases", fit)
        if n <= _DENSE_REGIONS:
            dense = values.new_zeros(len(values), n * n).index_add(1, rows * n + columns, values)
            return dense.view(-1, n, n) @ bases
        rows, order = rows.sort(stable=True)
        columns, starts = columns[order], torch.searchsorted(rows, torch.arange(n).to(rows))
        products = [
            embedding_bag(columns, basis, starts, mode="sum", per_sample_weights=weights)
            for basis, weights in zip(bases, values.index_select(1, order), strict=True)
        ]
        return torch.stack(products)


def _root(counts: Tensor) -> Tensor:
    return (counts + _ANSCOMBE).sqrt() - torch.tensor(_ANSCOMBE).sqrt()


def _basis(matrix: Array, components: int) -> Array:
    """[F, k], the leading right singular vectors."""
    from sklearn.utils.extmath import randomized_svd

    k = min(components, *matrix.shape)
    return np.asarray(randomized_svd(matrix.astype(np.float64), k, random_state=0)[2].T)
