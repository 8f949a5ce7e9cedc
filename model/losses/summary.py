"""The summary of a region's features that its embedding is held close to.

The papers' losses see only cosines and shares, which discard volume, and volume is most of what
predicts a count. Here the trips' partners set the broad layout, which makes districts, and the
other groups add smaller directions that a regression can still pick up.
"""

from collections.abc import Mapping

import torch
from torch import Tensor

_WEIGHTS = {
    "partners": 2.0,
    "flows": 0.6,
    "root_flows": 0.45,
    "log_flows": 0.45,
    "density": 0.0,
    "place": 0.0,
}
_OTHERS = 0.3
_FLATTENED = ("flows", "root_flows", "log_flows")


def summarise(features: Mapping[str, Tensor], dimensions: int, seed: int) -> Tensor:
    """[N, d], the weighted groups' principal components, spread evenly over the d coordinates."""
    # Without trips, only position can say which regions form a district.
    weights = _WEIGHTS if "partners" in features else {}
    groups = [
        weights.get(name, _OTHERS) * (_flattened(x) if name in _FLATTENED else x)
        for name, x in features.items()
    ]
    x = torch.cat(groups, 1)
    axes = torch.linalg.eigh((x.T @ x).double().cpu()).eigenvectors[:, -dimensions:]
    noise = torch.randn(dimensions, axes.shape[1], generator=torch.Generator().manual_seed(seed))
    summary: Tensor = x @ (axes.float() @ torch.linalg.qr(noise).Q.T).to(x)
    return summary


def _flattened(x: Tensor) -> Tensor:
    """Halfway to equal variance in each column: a flow's first component dwarfs the rest."""
    spread = x.std(0)
    return x / (spread * spread.sum()).sqrt().clamp(min=1e-6)
