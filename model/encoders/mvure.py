"""The encoder of MVURE (Zhang et al., IJCAI 2020), sections 3.2 and 3.3."""

import torch
from torch import Tensor, nn
from torch.nn.functional import elu
from torch_geometric.nn import GATConv

from ..features.graphs import Graphs
from .architecture import MvureArchitecture
from .encoding import Encoding


class GatBlock(nn.Module):
    """Two layers with skip connections: without them a region is only its neighbours' mean."""

    def __init__(self, features: int, d: int, heads: int) -> None:
        super().__init__()
        self.first = GATConv(features, d // heads, heads, add_self_loops=False, residual=True)
        self.second = GATConv(d, d // heads, heads, add_self_loops=False, residual=True)

    def forward(self, x: Tensor, edges: Tensor) -> Tensor:
        e: Tensor = self.second(elu(self.first(x, edges)), edges)
        return e


class MvureEncoder(nn.Module):
    """One view for origins, destinations and each table. MVURE has none for geography."""

    def __init__(self, architecture: MvureArchitecture) -> None:
        super().__init__()
        d, self.views = architecture.dimensions, architecture.relations
        self.mix, self.joint = architecture.mix, architecture.joint
        self.blocks = nn.ModuleList(
            GatBlock(architecture.width, d, architecture.heads) for _ in self.views
        )
        self.query, self.key, self.weight = nn.Linear(d, d), nn.Linear(d, d), nn.Linear(d, 1)

    def forward(self, x: Tensor, graphs: Graphs, rows: Tensor | None = None) -> Encoding:
        blocks = zip(self.views, self.blocks, strict=True)
        e = torch.stack([block(x, graphs.by_relation[view]) for view, block in blocks])
        if rows is not None:
            e = e.index_select(1, rows)
        if not self.joint:
            return Encoding(e.mean(0), e, e, e)
        own = e.transpose(0, 1)
        weights = (self.query(own) @ self.key(own).mT / e.shape[-1] ** 0.5).softmax(-1)
        shared = e.lerp((weights @ own).transpose(0, 1), self.mix)
        fused = (self.weight(shared).mean(1, keepdim=True).softmax(0) * shared).sum(0)
        return Encoding(fused, e, shared, (shared + fused) / 2)
