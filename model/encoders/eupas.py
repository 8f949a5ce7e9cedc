"""The encoder of EUPAS: Eq. 1-3, attention across relations, Eq. 5-6."""

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu

from ..features.graphs import Graphs
from .architecture import EupasArchitecture
from .encoding import Encoding, Surroundings

_BLOCK = 4_096
"""Regions attended at once, which bounds the memory of a large city."""


class RelationConv(nn.Module):
    """Eq. 1-3: a residual graph convolution, modulated by each relation's own embedding."""

    def __init__(self, d: int) -> None:
        super().__init__()
        self.w = nn.Linear(d, d, bias=False)
        self.w_k = nn.Linear(d, d)
        # Relation embeddings multiply the regions', so they must not shrink layer by layer.
        nn.init.eye_(self.w_k.weight)

    def forward(self, e: Tensor, h: Tensor, propagated: Tensor) -> tuple[Tensor, Tensor]:
        """e [K, N, d], h [K, 1, d], and the normalised adjacency times e."""
        return e + leaky_relu(propagated @ (h.mT * self.w.weight.T)), self.w_k(h)


class RelationAttention(nn.Module):
    """Multi-head self-attention among the K embeddings [K, n, d] of each region."""

    def __init__(self, d: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.qkv = nn.Linear(d, 3 * d)
        self.out = nn.Linear(d, d)

    def forward(self, e: Tensor) -> Tensor:
        q, k, v = self.qkv(e).unflatten(-1, (3, self.heads, -1)).permute(2, 1, 3, 0, 4)
        weights = (q @ k.mT / q.shape[-1] ** 0.5).softmax(-1)
        mixed: Tensor = self.out((weights @ v).permute(2, 0, 1, 3).flatten(2))
        return mixed


class Fusion(nn.Module):
    """Eq. 5-6: one learned weight per relation."""

    def __init__(self, d: int) -> None:
        super().__init__()
        self.w = nn.Linear(d, d)
        self.q = nn.Linear(d, 1, bias=False)

    def weights(self, anchors: Tensor) -> Tensor:
        alpha: Tensor = self.q(leaky_relu(self.w(anchors)).mean(1, keepdim=True))
        return alpha.softmax(0)

    def forward(self, anchors: Tensor, h: Tensor, weights: Tensor) -> Tensor:
        return (anchors * (weights * h)).sum(0)


class EupasEncoder(nn.Module):
    def __init__(self, architecture: EupasArchitecture) -> None:
        super().__init__()
        d = architecture.dimensions
        self.c = architecture.mix
        self.initial = nn.Linear(architecture.width, d)
        self.h = nn.Parameter(1 + 0.5 * torch.randn(len(architecture.relations), 1, d))
        self.layers = nn.ModuleList(RelationConv(d) for _ in range(architecture.layers))
        self.attention = RelationAttention(d, architecture.heads)
        self.fusion = Fusion(d)

    def forward(
        self,
        x: Tensor,
        graphs: Graphs,
        rows: Tensor | None = None,
        around: Surroundings | None = None,
    ) -> Encoding:
        """x [N, F]. All relations pass as one batch. `rows` picks the regions to return."""
        h: Tensor = self.h
        e, entering = self.initial(x).expand(len(h), -1, -1), []
        for depth, layer in enumerate(self.layers):
            entering.append(e)
            propagated = graphs.propagate(e)
            e, h = layer(e, h, propagated + around.messages[depth] if around else propagated)
        if rows is not None:
            e = e.index_select(1, rows)
        blocks = torch.split(e, _BLOCK, dim=1)
        anchors = torch.cat([block.lerp(self.attention(block), self.c) for block in blocks], 1)
        fusion = around.fusion if around else self.fusion.weights(anchors)
        embedding = self.fusion(anchors, h, fusion)
        return Encoding(embedding, e, anchors, embedding * h, tuple(entering), fusion)
