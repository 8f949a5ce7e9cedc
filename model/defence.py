"""Adversarial training of the heads, on the real input counts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import torch
from torch import Tensor

from model.predictor import Predictor

Loss = Callable[[Mapping[str, Tensor]], Tensor]


def tampered_features(
    predictor: Predictor, losses: Sequence[Loss], epsilon: float
) -> Iterator[dict[str, Tensor]]:
    """For each loss of the features, the features after one FGSM step against it.

    Every head gets an attack of its own. A shared one would carry held-out values to it.
    """
    clean, graphs = predictor.counts, predictor.graphs(predictor.counts)
    values = {name: x.detach().requires_grad_() for name, x in clean.values.items()}
    features = predictor.describe(replace(clean, values=values), graphs)
    for loss in losses:
        slopes = torch.autograd.grad(loss(features), list(values.values()), retain_graph=True)
        moved = {
            name: x * (1 + epsilon * slope.sign())
            for (name, x), slope in zip(clean.values.items(), slopes, strict=True)
        }
        yield predictor.describe(replace(clean, values=moved), graphs)
