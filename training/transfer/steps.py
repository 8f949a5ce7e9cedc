"""The loop that trains an ensemble. Each step has its own seed, so a resumed run ends the same."""

import time

import numpy as np
import torch
from torch import Generator, Tensor, nn
from torch.nn.functional import smooth_l1_loss

from eupas.model.encoders.encoding import Batch
from eupas.model.errors import EupasError
from eupas.model.schemas.base import Progress
from eupas.model.seeding import SeededLayers
from eupas.model.settings import BaseSettings

from ..fit.encoder import one_cycle
from .corpus import Corpus
from .ensemble import Ensemble, PapersObjective, taught
from .workspace import Workspace

_CITIES, _ROWS = 8, 256
"""In a step's batch of targets."""
_LINKED_ROWS = 128
"""Of one city, in a step's batch for the papers' objective."""
_RATE, _DECAY = 0.003, 6.0
"""A few thousand noisy regions need a strong weight decay."""
_PAPERS_WEIGHT = 0.3
_QUADRATIC = 0.3
"""The loss is the absolute error, and its square only within this."""
SAVE_SECONDS = 2.0


def train_ensemble(
    corpus: Corpus,
    settings: BaseSettings,
    device: torch.device,
    saved: tuple[Workspace, str],
    progress: Progress,
) -> Ensemble:
    with SeededLayers(settings.seed):
        ensemble = Ensemble(len(corpus.features), len(corpus.volumes), len(corpus.kinds))
        papers = PapersObjective()
    modules = nn.ModuleList([ensemble, papers]).to(device)
    decayed = [ensemble.hidden.weight, ensemble.to_targets]
    free = [p for p in modules.parameters() if not any(p is other for other in decayed)]
    optimiser = torch.optim.AdamW(
        [{"params": decayed, "weight_decay": _DECAY}, {"params": free, "weight_decay": 0}],
        fused=True,
    )
    workspace, name = saved
    first, due, losses = 0, time.monotonic() + SAVE_SECONDS, _Losses(corpus, device)
    if name in workspace:
        first, weights, moments = workspace.read(name)
        modules.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    for step in range(first, settings.steps):
        progress(step / settings.steps)
        rng = np.random.default_rng([settings.seed, step])
        generator = Generator(device).manual_seed(int(rng.integers(2**63)))
        loss = _PAPERS_WEIGHT * losses.of_papers(ensemble, papers, rng, generator)
        if corpus.kinds:
            loss = loss + losses.of_targets(ensemble, rng, generator)
        for group in optimiser.param_groups:
            group["lr"] = _RATE * one_cycle(step, settings.steps)
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        if time.monotonic() >= due:
            workspace.write(name, (step + 1, modules.state_dict(), optimiser.state_dict()))
            due = time.monotonic() + SAVE_SECONDS
    if not all(p.isfinite().all() for p in ensemble.parameters()):
        raise EupasError("Pretraining diverged. Check the cities for inputs of absurd size.")
    return ensemble.requires_grad_(False).cpu()


class _Losses:
    """Cities are drawn with equal chances, whatever their size."""

    def __init__(self, corpus: Corpus, device: torch.device) -> None:
        self.corpus, self.device, self.taught = corpus, device, taught(corpus.places)
        self.teachers = sorted({city for values in corpus.values for city in values})
        self.means = torch.zeros(len(corpus), len(corpus.kinds), dtype=torch.float64)
        for column, (warp, values) in enumerate(zip(corpus.warps, corpus.values, strict=True)):
            for city, y in values.items():
                self.means[city, column] = warp.forward(y).mean()

    def of_targets(
        self, ensemble: Ensemble, rng: np.random.Generator, generator: Generator
    ) -> Tensor:
        """On each value's departure from its own city's mean, summed over the members."""
        corpus, chosen = self.corpus, rng.permutation(self.teachers)[:_CITIES].tolist()
        size = _ROWS // len(chosen)
        parts = [
            corpus[city].rows(torch.tensor(rng.integers(corpus[city].sample.known, size=size)))
            for city in chosen
        ]
        x, v, y = map(torch.cat, zip(*parts, strict=True))
        cities = torch.tensor(chosen).repeat_interleave(size)
        t = corpus.warp.forward(y) - self.means[cities]
        counted = self.taught[:, cities, None] & ~t.isnan()
        x, v, t, counted = (
            part.to(self.device)
            for part in (x, v / corpus.volume_spread, t.nan_to_num().float(), counted)
        )
        guess = ensemble(x, v, generator)
        errors = smooth_l1_loss(guess, t.expand_as(guess), reduction="none", beta=_QUADRATIC)
        return ((errors * counted).sum((1, 2)) / counted.sum((1, 2)).clamp(min=1)).sum()

    def of_papers(
        self,
        ensemble: Ensemble,
        objective: PapersObjective,
        rng: np.random.Generator,
        generator: Generator,
    ) -> Tensor:
        city = self.corpus[int(rng.integers(len(self.corpus)))]
        sample = city.sample
        rows = torch.tensor(rng.permutation(len(sample.linked))[:_LINKED_ROWS])
        x = city.features.widened(sample.linked[rows]).to(self.device)
        pairs = (m[..., rows[:, None], rows] for m in (sample.trips, sample.similarity))
        batch = Batch(None, *(m.to(self.device) for m in pairs))
        loss: Tensor = objective(ensemble.units(x, generator), sample.relations, batch, generator)
        return loss
