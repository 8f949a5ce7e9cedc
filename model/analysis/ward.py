"""Ward's merging along borders (Ward, 1963), in rounds that can be interrupted.

scikit-learn's gives the same clusters in a small city. In a large one it is a single call of many
seconds, which no job could be cancelled in.
"""

import numpy as np
from scipy.sparse import coo_array, csr_array, triu
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import pairwise_distances_argmin

from ..arrays import Array, Ints
from ..schemas.base import Progress
from ..threads import taking_turns

_ONE_BY_ONE = 1_000
"""Past this many clusters, a round merges a tenth of the excess and not one pair."""


def ward(x: Array, near: csr_array, k: int, progress: Progress) -> Ints:
    labels, sizes, means = np.arange(len(x)), np.ones(len(x)), x.copy()
    i, j = _links(x, near)
    while len(sizes) > k:
        progress((len(x) - len(sizes)) / (len(x) - k))
        gap = means[i] - means[j]
        cost = np.einsum("ed,ed->e", gap, gap) / (1 / sizes[i] + 1 / sizes[j])
        merged = _cheapest(i, j, cost, max((len(sizes) - _ONE_BY_ONE) // 10, 1))
        kept, gone = i[merged], j[merged]
        sizes[kept] += sizes[gone]
        means[kept] -= gap[merged] * (sizes[gone] / sizes[kept])[:, None]
        left = np.ones(len(sizes), dtype=bool)
        left[gone] = False
        number = left.cumsum() - 1
        number[gone] = number[kept]
        labels, sizes, means, i, j = number[labels], sizes[left], means[left], number[i], number[j]
        i, j = np.divmod(np.unique((np.minimum(i, j) * len(x) + np.maximum(i, j))[i != j]), len(x))
    return labels


def _cheapest(i: Ints, j: Ints, cost: Array, most: int) -> Ints:
    """Of the `most` cheapest links, those that are the cheapest at both of their ends."""
    links = np.argpartition(cost, most - 1)[:most]
    links = links[np.argsort(cost[links], stable=True)]
    firsts = np.unique(np.column_stack([i[links], j[links]]), return_index=True)[1]
    return np.asarray(links[np.bincount(firsts // 2, minlength=most) == 2])


@taking_turns()
def _links(x: Array, near: csr_array) -> Ints:
    """[2, E], each border once. A detached part is bridged to its likeness in the largest."""
    part = connected_components(near)[1]
    firsts = np.unique(part, return_index=True)[1]
    main = np.flatnonzero(part == np.bincount(part).argmax())
    ends = main[pairwise_distances_argmin(x[firsts], x[main])]
    bridges = coo_array((np.ones(len(ends)), (firsts, ends)), shape=near.shape)
    return np.array(triu(near + bridges + bridges.T, 1).nonzero(), dtype=np.int64)
