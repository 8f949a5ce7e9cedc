"""The loop that trains an encoder."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from eupas.model.errors import EupasError
from eupas.model.losses.objective import EupasObjective, MvureObjective
from eupas.model.predictor import Predictor, encoder_input
from eupas.model.settings import Settings

from .batches import batches

_WARM_UP = 3
"""Eager steps before a CUDA graph is captured, so that the optimiser's state exists."""


def train_encoder(predictor: Predictor, progress: Callable[[float], None]) -> None:
    settings, counts = predictor.settings, predictor.counts
    features, graphs = predictor.features(counts), predictor.graphs(counts)
    x = encoder_input(features)
    objective = (
        EupasObjective(features, settings) if settings.encoder == "eupas" else MvureObjective()
    )
    rate = x.new_zeros(())
    optimiser = torch.optim.Adam(
        [*predictor.encoder.parameters(), *objective.to(x.device).parameters()],
        lr=rate,
        weight_decay=2 * settings.mu,
        fused=True,
        capturable=x.is_cuda,
    )
    generator = torch.Generator(x.device).manual_seed(settings.seed)
    stream = batches(predictor)

    def step() -> Tensor:
        batch = next(stream)
        loss: Tensor = objective(predictor.encoder(x, graphs, batch.rows), batch, generator)
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        return loss.detach()

    run: Callable[[], Tensor] = step
    for epoch in range(settings.epochs):
        if epoch == _WARM_UP and x.is_cuda and len(x) <= settings.exact_regions:
            run = _captured(step, generator)
        rate.fill_(_learning_rate(settings, epoch))
        loss = run()
        # Reading the loss waits for the device, so it is read rarely.
        if (epoch % 50 == 0 or epoch == settings.epochs - 1) and not loss.isfinite():
            raise EupasError(f"Training diverged by epoch {epoch + 1}. Lower learning_rate.")
        progress((epoch + 1) / settings.epochs)


def _learning_rate(settings: Settings, epoch: int) -> float:
    if not settings.one_cycle:
        return settings.learning_rate
    done = (epoch + 0.5) / settings.epochs
    return settings.learning_rate * min(done / 0.1, (1 + math.cos(math.pi * done)) / 2)


def _captured(step: Callable[[], Tensor], generator: torch.Generator) -> Callable[[], Tensor]:
    """The step as one CUDA graph. On a small city, launching its kernels is nearly all the cost."""
    graph = torch.cuda.CUDAGraph()
    graph.register_generator_state(generator)
    with torch.cuda.graph(graph):
        loss = step()

    def run() -> Tensor:
        graph.replay()
        return loss

    return run
