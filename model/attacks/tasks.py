"""What an attack tries to worsen: a loss to climb, and the real score of where it ends."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor
from torch.nn.functional import normalize, one_hot

from ..analysis.clustering import cluster, unit_rows
from ..analysis.scores import agreement, score
from ..arrays import Array, Floats
from ..predictor import Answer
from ..schemas.report import ForecastMetrics, LandUseScores, Metric, Metrics, Movement
from ..trained import TrainedModel, moved, within_range


@dataclass(frozen=True)
class Assessment:
    metrics: Metrics | ForecastMetrics
    harm: float
    """Larger is worse."""
    values: Array
    """[N], expected values or cluster labels."""
    shifts: Floats
    parts: tuple["Assessment", ...] = ()
    """Each target's own, for a task of several."""


class TargetTask:
    """Raise the absolute error of one target's median, over the regions where it is known."""

    tolerance = 1e-3

    def __init__(self, model: TrainedModel, target: str) -> None:
        checkpoint = model.checkpoint
        self.target: str | None = target
        self.metric: Metric = "mae"
        self._name = target
        self._observed = checkpoint.city.targets[target]
        self._stored = checkpoint.of_target(target)
        self._before = model.predictor.clean.of(self._name)
        self._truth = torch.tensor(self._observed, device=model.predictor.clean.embedding.device)
        self.clean = self.assess(model.predictor.clean)

    def residuals(self, answer: Answer) -> Tensor:
        """[N], zero where the target is unknown."""
        return (answer.of(self._name).median - self._truth).nan_to_num()

    def losses(self, answer: Answer) -> Tensor:
        return self.residuals(answer).abs()

    def assess(self, answer: Answer) -> Assessment:
        stored, before, after = self._stored, self._before, answer.of(self._name)
        predicted = within_range(moved(stored.prediction, before.mean, after.mean), after)
        median = within_range(moved(stored.median, before.median, after.median), after)
        scores = score(self._observed, predicted, median)
        return Assessment(scores, scores.mae, predicted, predicted - stored.prediction)


class MovementTask:
    """Move a transferred target's expected values. It has no recorded ones to err from."""

    tolerance = -1.0
    """PGD never counts as settled: its first step goes up, and down may go further."""

    def __init__(self, model: TrainedModel, target: str) -> None:
        self.target: str | None = target
        self.metric: Metric = "mean_shift"
        self._name = target
        self._stored = model.checkpoint.of_target(target).prediction
        self._before = model.predictor.clean.of(target).mean
        self._rounding = 1e-4 * self._before.abs().mean()
        self.clean = self.assess(model.predictor.clean)

    def residuals(self, answer: Answer) -> Tensor:
        return answer.of(self._name).mean - self._before

    def losses(self, answer: Answer) -> Tensor:
        """The absolute value has no slope at zero, where every region starts, so that counts up."""
        moves = self.residuals(answer)
        return moves.where(moves >= -self._rounding, -moves)

    def assess(self, answer: Answer) -> Assessment:
        after = answer.of(self._name)
        predicted = within_range(moved(self._stored, self._before, after.mean), after)
        shifts = predicted - self._stored
        found = Movement(mean_shift=abs(shifts).mean(), largest_shift=abs(shifts).max())
        return Assessment(found, found.mean_shift, predicted, shifts)


class LandUseTask:
    """Break up the clusters. Clustering has no gradient, so `losses` stands in for it."""

    def __init__(self, model: TrainedModel, k: int | None) -> None:
        self._city, embeddings = model.checkpoint.city, model.checkpoint.embeddings
        self._model = model
        self.target: str | None = None
        self.metric: Metric = "nmi" if self._city.districts else "nmi_to_clean"
        self._labels = cluster(embeddings, self._city, k)
        self._k = k or max(int(self._labels.max()) + 1, 2)
        self._unit = unit_rows(embeddings)
        clean = model.predictor.clean.embedding
        self._members = one_hot(torch.tensor(self._labels), self._k).to(clean)
        self._scale = self._margins(clean).abs().mean().clamp(min=1e-6) / 4
        self.clean = self._assessment(self._labels, embeddings)

    def losses(self, answer: Answer) -> Tensor:
        """[N], a smooth count of the regions that lie nearer to another cluster than their own."""
        return torch.sigmoid(-self._margins(answer.embedding) / self._scale)

    def assess(self, answer: Answer) -> Assessment:
        embeddings = self._model.embeddings(answer)
        return self._assessment(cluster(embeddings, self._city, self._k), embeddings)

    def _margins(self, embedding: Tensor) -> Tensor:
        unit = normalize(embedding)
        centres = self._members.T @ unit / self._members.sum(dim=0).clamp(min=1)[:, None]
        nearness = unit @ centres.T - centres.square().sum(dim=1) / 2
        rival = nearness.masked_fill(self._members.bool(), -torch.inf).amax(dim=1)
        return (nearness * self._members).sum(dim=1) - rival

    def _assessment(self, labels: Array, embeddings: Array) -> Assessment:
        to_clean = agreement(self._labels.tolist(), labels)
        reference = agreement(self._city.districts, labels) if self._city.districts else None
        scores = LandUseScores(
            nmi=reference.nmi if reference else None,
            ari=reference.ari if reference else None,
            nmi_to_clean=to_clean.nmi,
            ari_to_clean=to_clean.ari,
        )
        shifts = np.linalg.norm(unit_rows(embeddings) - self._unit, axis=1)
        return Assessment(scores, -(reference or to_clean).nmi, self._renamed(labels), shifts)

    def _renamed(self, labels: Array) -> Array:
        """Each cluster under the number of the clean one that it overlaps most, one to one."""
        overlap = np.zeros((self._k, self._k))
        np.add.at(overlap, (labels, self._labels), 1)
        return np.asarray(linear_sum_assignment(overlap, maximize=True)[1][labels])


Task = TargetTask | MovementTask | LandUseTask
