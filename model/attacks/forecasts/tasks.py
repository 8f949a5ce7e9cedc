"""What an attack on a history tries to worsen. An answer is the expected counts [K, N, H]."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from ...schemas.report import ForecastMetrics
from ..tasks import Assessment
from .origin import Origin, Truth
from .ranking import ranked

_TINY = 1e-9


class DevianceTask:
    """Raise the deviance of some of a panel's targets, each as a multiple of its clean one."""

    tolerance = 1e-2

    def __init__(self, origin: Origin, places: Sequence[int]) -> None:
        self.target: str | None = None
        self._origin, self._places = origin, list(places)
        truths, like = [origin.truths[k] for k in places], origin.clean
        self._truths = truths
        self._means = np.array([truth.assess(np.zeros(())).harm + _TINY for truth in truths])
        self._y = like.new_tensor(np.stack([truth.observed for truth in truths]))
        self._floor = like.new_tensor([truth.floor for truth in truths])[:, None, None]
        self._scale = self._deviances(like).sum(1, keepdim=True) + _TINY
        self._top_signs = like.new_zeros(self._y.shape[:2])
        for signs, truth in zip(self._top_signs, truths, strict=True):
            signs[ranked(truth.stored, truth.known)[: 2 * len(truth.top)]] = 1
            signs[truth.top] = -1
        self.clean = self.assess(like)

    def losses(self, answer: Tensor) -> Tensor:
        """[K N]. A target that is not under attack has none."""
        losses = answer.new_zeros(answer.shape[:2])
        losses[self._places] = self._deviances(answer) / self._scale
        return losses.flatten()

    def residuals(self, answer: Tensor) -> Tensor:
        """Between square roots, where an error on either side costs about the same deviance."""
        roots = [(x.sum(2) + _TINY).sqrt() for x in (answer[self._places], self._y)]
        return ((roots[0] - roots[1]) / self._scale.sqrt()).flatten()

    def top_loss(self, answer: Tensor) -> Tensor:
        """It rises as each target's top regions fall, and as the same number of runners-up rise."""
        return self._top_signs * (answer[self._places].sum(2) + _TINY).log()

    def assess(self, answer: Tensor) -> Assessment:
        changes = (answer[self._places] - self._origin.clean[self._places]).numpy(force=True)
        parts = tuple(map(Truth.assess, self._truths, changes))
        harm = np.mean([p.harm for p in parts] / self._means)
        return replace(averaged(parts), harm=float(harm), parts=parts)

    def _deviances(self, answer: Tensor) -> Tensor:
        mean, y = answer[self._places], self._y
        floored = mean.maximum(self._floor)
        # Under the floor an empty cell would show no slope, though its forecast can be raised.
        level = floored.where(y > 0, mean)
        return 2 * (torch.xlogy(y, y) - y * floored.log() - y + level).sum(2)


def averaged(parts: Sequence[Assessment]) -> Assessment:
    """The mean of their figures, with the regions' values of the last."""
    deviance, changed = np.mean([[*dict(part.metrics).values()] for part in parts], axis=0)
    metrics = ForecastMetrics(deviance=deviance, top_changed=changed)
    return replace(parts[-1], metrics=metrics, harm=metrics.deviance)
