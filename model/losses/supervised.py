"""The three losses of Eq. 7-8, as means so that their weights carry across city sizes."""

import torch
from torch import Generator, Tensor
from torch.nn.functional import mse_loss, normalize

MARGIN = 1.0
"""Eq. 7 prints none, and without one a constant embedding is a minimum."""


def geography_loss(e: Tensor, near: Tensor, generator: Generator) -> Tensor:
    """A random neighbour must lie closer than a random other region. e [n, d], near [n, n]."""
    draw = torch.rand(near.shape, generator=generator, device=e.device) + 1
    others = (draw * near).fill_diagonal_(0.5).argmax(1), (draw * (1 - near)).argmax(1)
    positive, negative = ((e - e.index_select(0, rows) + 1e-6).norm(dim=1) for rows in others)
    loss: Tensor = (positive - negative + MARGIN).relu().mean()
    return loss


def mobility_loss(source: Tensor, target: Tensor, trips: Tensor, per_trip: bool = False) -> Tensor:
    """Cross-entropy of each origin's destinations, plus each destination's origins (Eq. 8).

    Regions weigh the same, unless `per_trip` asks for the likelihood of the trips themselves.
    """
    logits, loss = source @ target.T, trips.new_zeros(())
    for dim in (0, 1):
        p = (
            trips / trips.sum().clamp(min=1e-12)
            if per_trip
            else normalize(trips, 1, dim) / len(trips)
        )
        loss = loss - (p * logits.log_softmax(dim)).sum()
    return loss


def similarity_loss(e: Tensor, similarity: Tensor) -> Tensor:
    """Inner products of e [n, d] against a table's S [n, n]."""
    return mse_loss(e @ e.mT, similarity)
