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


@dataclass(frozen=True)
class Batch:
    """The n regions of one training step: the whole of a small city, or a sample of a large one."""

    rows: Tensor | None
    """[n], or None for every region."""
    trips: Tensor
    """[n, n]."""
    similarity: Tensor
    """[K, n, n], S_k. Geography's is 1 for neighbours and on the diagonal."""
