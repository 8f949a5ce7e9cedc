"""What an encoder returns, and what its losses are scored against."""

from dataclasses import dataclass

from torch import Tensor


@dataclass(frozen=True)
class Encoding:
    embedding: Tensor
    """[n, d], the fused embedding E."""
    convolved: Tensor
    """[K, n, d], E_k: each relation after its graph layers."""
    anchors: Tensor
    """[K, n, d], E'_k: the same after attention across relations."""
    views: Tensor
    """[K, n, d], the fused embedding as each relation's loss sees it."""
    layers: tuple[Tensor, ...] = ()
    """[K, N, d] each, what enters each graph layer."""
    fusion: Tensor | None = None
    """[K, 1, 1], the relations' weights, which all regions decide together."""


@dataclass(frozen=True)
class Surroundings:
    """What the rest of a city contributes, when only n of its regions are encoded."""

    messages: tuple[Tensor, ...]
    """[K, n, d] for each graph layer."""
    fusion: Tensor


@dataclass(frozen=True)
class Batch:
    """The n regions of one training step: the whole of a small city, or a sample of a large one."""

    rows: Tensor | None
    """[n], or None for every region."""
    trips: Tensor
    """[n, n]."""
    similarity: Tensor
    """[K, n, n], S_k. Geography's is 1 for neighbours and on the diagonal."""
