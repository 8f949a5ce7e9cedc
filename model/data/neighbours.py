"""Which regions lie next to each other."""

import numpy as np
from scipy.sparse import coo_array, csr_array

from ..arrays import Ints
from .city import City

_FROM_FLOWS = 6
_FOR_ISLANDS = 2


def neighbour_matrix(city: City) -> csr_array:
    """[N, N], symmetric, 1 for neighbours, with an empty diagonal."""
    pairs = _on_the_map(city) if city.geography else _strongest_flows(city)
    matrix = coo_array((np.ones(pairs.shape[1]), tuple(pairs)), shape=city.trips.shape)
    return csr_array((matrix + matrix.T) > 0, dtype=np.float64)


def _on_the_map(city: City) -> Ints:
    """Shared borders, and the nearest centres for a region that has none."""
    from scipy.spatial import KDTree

    assert city.geography
    centres, borders = city.geography.centres, city.geography.borders
    islands = np.setdiff1d(np.arange(len(city)), borders[0])
    nearest = KDTree(centres).query(centres[islands], _FOR_ISLANDS + 1)[1]
    links = np.stack([islands.repeat(_FOR_ISLANDS + 1), nearest.ravel()])
    return np.hstack([borders, links[:, links[0] != links[1]]])


def _strongest_flows(city: City) -> Ints:
    """Flows count against both ends' volume, or the busiest region would border every other."""
    flows = (city.trips + city.trips.T).tocoo()
    volume = flows.sum(axis=1)
    i, j = flows.coords
    order = np.lexsort((j, -flows.data / np.sqrt(volume[j]).clip(1e-9), i))
    order = order[(i != j)[order] & (flows.data[order] > 0)]
    rank = np.arange(len(order)) - np.searchsorted(i[order], i[order])
    return np.stack([i, j]).astype(np.int64)[:, order[rank < _FROM_FLOWS]]
