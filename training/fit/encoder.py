"""The loop that trains an encoder."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from eupas.model.data.city import City
from eupas.model.encoders.encoder import Encoder, architecture_for, untrained
from eupas.model.errors import EupasError
from eupas.model.features.fitting import FittedInputs
from eupas.model.features.scalers import Scaler
from eupas.model.features.sparse import is_dense
from eupas.model.losses.objective import EupasObjective, SupervisedObjective
from eupas.model.seeding import SeededLayers
from eupas.model.settings import Settings

from .batches import batches, least_batch

_WARM_UP = 3
"""Eager steps before a CUDA graph is captured, so that the optimiser's state exists."""


def train_encoder(
    city: City, inputs: FittedInputs, settings: Settings, progress: Callable[[float], None]
) -> tuple[Encoder, Scaler]:
    """The encoder, and the scaler of its embeddings."""
    features, graphs = inputs.features(), inputs.graphs()
    architecture = architecture_for(settings, features, graphs.relations)
    x, relations = architecture.joined(features), architecture.relations
    with SeededLayers(settings.seed):
        module = untrained(architecture).to(x.device)
        objective = (
            EupasObjective(features, relations, settings)
            if settings.encoder == "eupas"
            else SupervisedObjective(relations, per_trip=True)
        )
    rate = x.new_zeros(())
    optimiser = torch.optim.Adam(
        [*module.parameters(), *objective.to(x.device).parameters()],
        lr=rate,
        weight_decay=2 * settings.mu,
        fused=True,
        capturable=x.is_cuda,
    )
    generator = torch.Generator(x.device).manual_seed(settings.seed)
    stream = batches(city, inputs, relations, settings)

    def step() -> Tensor:
        batch = next(stream)
        loss: Tensor = objective(module(x, graphs, batch.rows), batch, generator)
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        return loss.detach()

    run: Callable[[], Tensor] = step
    for epoch in range(settings.epochs):
        if epoch == _WARM_UP and x.is_cuda and len(x) <= least_batch(settings) and is_dense(len(x)):
            run = _captured(step, generator)
        rate.fill_(_learning_rate(settings, epoch))
        loss = run()
        # Reading the loss waits for the device, so it is read rarely.
        if (epoch % 50 == 0 or epoch == settings.epochs - 1) and not loss.isfinite():
            raise EupasError(f"Training diverged by epoch {epoch + 1}. Lower learning_rate.")
        progress((epoch + 1) / settings.epochs)
    embedding = module.requires_grad_(False)(x, graphs).embedding
    if not embedding.square().sum().isfinite():
        raise EupasError("Training diverged: the embeddings are not finite. Lower learning_rate.")
    return Encoder(architecture, dict(module.state_dict())), Scaler.fit(embedding)


def _learning_rate(settings: Settings, epoch: int) -> float:
    if not settings.one_cycle:
        return settings.learning_rate
    return settings.learning_rate * one_cycle(epoch, settings.epochs)


def one_cycle(step: int, steps: int) -> float:
    """The share of the full learning rate: a short rise, and then half a cosine."""
    done = (step + 0.5) / steps
    return min(done / 0.1, (1 + math.cos(math.pi * done)) / 2)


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
