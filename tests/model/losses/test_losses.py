import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import cosine_similarity, cross_entropy, normalize

from eupas.model.losses import contrastive
from eupas.model.losses.contrastive import (
    devcopy,
    info_nce,
    log_conditional,
    log_likelihood,
    perturb,
    trickster,
)
from eupas.model.losses.supervised import geography_loss, mobility_loss, similarity_loss

seeds = st.integers(0, 2**31).map(lambda seed: torch.Generator().manual_seed(seed))


def anchors_from(generator):
    """[K, n, d], with the groups that trained embeddings have."""
    centres = torch.randn(3, 4, 32, generator=generator).repeat(1, 10, 1)
    return (centres + torch.randn(3, 40, 32, generator=generator)) / 2


def random_step(x, length, generator):
    return x + length * normalize(torch.randn(x.shape, generator=generator), dim=-1)


@given(seeds)
def test_augmentation_adds_small_noise_to_half_the_coordinates(generator):
    e = anchors_from(generator)
    noise = perturb(e, 0.01, 2.0, generator) - e
    assert (noise == 0).float().mean() == pytest.approx(0.5, abs=0.04)
    assert noise[noise != 0].std() == pytest.approx(0.02, rel=0.1)


@given(seeds)
def test_trickster_lowers_the_likelihood_more_than_a_random_step(generator):
    anchors = anchors_from(generator)
    s = (normalize(anchors, dim=-1) @ normalize(anchors, dim=-1).mT).relu()
    negative = trickster(anchors, s, 0.5)
    assert (negative - anchors).norm(dim=-1).flatten() == pytest.approx([0.5] * 120, abs=1e-4)
    assert log_likelihood(negative, s) < log_likelihood(random_step(anchors, 0.5, generator), s)
    assert log_likelihood(negative, s) < log_likelihood(anchors, s)


@given(seeds)
def test_devcopy_lands_further_in_cosine_than_a_random_step(generator):
    anchors = anchors_from(generator)
    positive = devcopy(anchors, perturb(anchors, 0.01, 1, generator), 1.0, 4.0)
    by_chance = random_step(anchors, (positive - anchors).norm(dim=-1, keepdim=True), generator)
    ours, chance = (cosine_similarity(x, anchors, dim=-1).mean() for x in (positive, by_chance))
    assert ours < chance
    assert ours < 0.98


@given(seeds)
def test_devcopys_second_stage_restores_meaning(generator):
    anchors, visited = anchors_from(generator), []
    ascent = contrastive._ascent
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(contrastive, "_ascent", lambda f, x: visited.append(x) or ascent(f, x))
        positive = devcopy(anchors, perturb(anchors, 0.01, 1, generator), 1.0, 4.0)

    def divergence(x):
        return (log_conditional(x).exp() * (log_conditional(x) - log_conditional(anchors))).sum()

    assert divergence(positive) < divergence(visited[1])


@given(seeds)
def test_info_nce_is_a_cross_entropy_with_the_hard_negative_as_one_more_class(generator):
    a, x, hard = normalize(anchors_from(generator), dim=-1)[:, None]
    logits = torch.cat([a[0] @ x[0].T, (a * hard).sum(-1).T], 1) / 4
    assert info_nce(a, x, x, hard, 4) == pytest.approx(cross_entropy(logits, torch.arange(40)))


@given(seeds)
def test_the_mobility_loss_is_least_at_the_observed_trips_in_both_directions(generator):
    trips = torch.randint(1, 50, (6, 6), generator=generator).float()
    p, q = normalize(trips, 1, 1), normalize(trips, 1, 0)
    entropy = -(p * p.log() + q * q.log()).sum() / 6
    assert mobility_loss(trips.log(), torch.eye(6), trips) == pytest.approx(
        float(entropy), rel=1e-5
    )
    assert mobility_loss(trips.T.log(), torch.eye(6), trips) > entropy


@given(seeds)
def test_the_geography_loss_vanishes_only_when_neighbours_are_nearer(generator):
    near = torch.block_diag(*[torch.ones(3, 3)] * 4)
    by_block, mixed = 5 * torch.eye(4).repeat_interleave(3, 0), 5 * torch.eye(4).repeat(3, 1)
    assert geography_loss(by_block, near, generator) == 0
    assert geography_loss(mixed, near, generator) > 0.9


def test_the_similarity_loss_is_a_mean():
    e = torch.eye(4)
    assert similarity_loss(e, e) == 0
    assert similarity_loss(e, e + 0.5) == 0.25
