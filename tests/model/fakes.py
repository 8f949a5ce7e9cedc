"""Stand-ins for a predictor, whose right answers are known."""

from functools import cached_property

import torch

from eupas.model.heads.distribution import Calibration, Distribution
from eupas.model.heads.warp import Warp
from eupas.model.predictor import Answer


class Formula:
    """A predictor that is certain of whatever `predict(counts)` gives: embeddings and values."""

    works_in_parts = False

    def __init__(self, counts):
        self.counts = counts

    @cached_property
    def clean(self):
        return self(self.counts)

    def graphs(self, counts):
        return None

    def region(self, counts, row, target, graphs=None):
        return self._answer(*(x[[row]] for x in self.predict(counts)))

    def __call__(self, counts, graphs=None, targets=None):
        return self._answer(*self.predict(counts))

    def _answer(self, embedding, values):
        zero = torch.zeros_like(values).double()
        same = Warp(zero + 1, zero, zero + 1, zero - torch.inf, zero + torch.inf, zero, zero + 1)
        found = Distribution(values.double(), zero, zero, same, Calibration(*[zero] * 4))
        return Answer(embedding, found, ("crime", "checkin"))
