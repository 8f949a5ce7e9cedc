"""Adversarial training of the heads, on the real input counts."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace

import torch
from torch import Tensor

from ..data.city import TRIPS
from ..predictor import Predictor
from ..settings import Settings

_FULL_STEP_REGIONS = 150
"""A head with many more regions learns to read the errors' signs from a step of the full size
(label leaking: Kurakin et al., 2017) and grows weaker. So the step shrinks with their root."""
_PHANTOMS = 3
"""A table's cell moves as if it held this many more, so that an empty one moves too."""


class Tamperer:
    """Every head gets an attack of its own. A shared one would carry held-out values to it."""

    def __init__(self, predictor: Predictor, settings: Settings) -> None:
        self._predictor, self._epsilon = predictor, settings.defence
        self._phantoms = _PHANTOMS * settings.resist_phantoms
        clean = predictor.counts
        self._graphs = predictor.graphs(clean)
        self._values = {name: x.detach().requires_grad_() for name, x in clean.values.items()}
        self._features = predictor.describe(replace(clean, values=self._values), self._graphs)

    def __call__(
        self, loss: Callable[[Mapping[str, Tensor]], Tensor], regions: int
    ) -> dict[str, Tensor]:
        """The features after one FGSM step up a loss over so many regions' features."""
        step = self._epsilon * min(1.0, math.sqrt(_FULL_STEP_REGIONS / regions))
        clean = self._predictor.counts
        slopes = torch.autograd.grad(
            loss(self._features),
            [*self._values.values()],
            retain_graph=True,
            materialize_grads=True,
        )
        moved = {}
        for (name, x), slope in zip(clean.values.items(), slopes, strict=True):
            phantoms = 0 if name == TRIPS or clean.are_attributes(name) else self._phantoms
            moved[name] = (x + step * (x.abs() + phantoms) * slope.sign()).maximum(
                clean.floor(name)
            )
        return self._predictor.describe(replace(clean, values=moved), self._graphs)
