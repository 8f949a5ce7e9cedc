"""How far each region lies, on the map, from those that a head learns from."""

import numpy as np
import torch
from scipy.spatial import KDTree
from torch import Tensor

_GROWTH = 0.4


def remoteness(centres: Tensor | None, known: Tensor, n: int) -> Tensor:
    """[N], a factor for the variance that grows with the distance to another known region.

    Kernel weights are chosen to fill in between known regions, and understate how far a whole
    district can differ. The distance is in units of that to the nearest region of any kind.
    """
    if centres is None:
        return torch.ones(n, device=known.device)
    points, rows = centres.numpy(force=True), known.numpy(force=True)
    nearest, to_known = (KDTree(x).query(points, 2)[0] for x in (points, points[rows]))
    distance = to_known[np.arange(n), np.isin(np.arange(n), rows).astype(int)]
    return centres.new_tensor(1 + _GROWTH * np.log((distance + 1e-3) / (nearest[:, 1] + 1e-3)))
