from dataclasses import replace

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from eupas.model.attacks import scope as scopes
from eupas.model.attacks.pgd import SignGradient
from eupas.model.attacks.push import push
from eupas.model.certify.bounds import Certifier
from eupas.model.certify.features import feature_ranges
from eupas.model.certify.heads import centre_moves
from eupas.model.certify.network import NetworkInput
from eupas.model.certify.report import certify
from eupas.model.errors import EupasError
from eupas.model.features.groups import EMBEDDING
from eupas.model.interval import Interval
from eupas.model.predictor import Predictor
from eupas.model.schemas.certificate import CertifyRequest
from eupas.model.schemas.robustness import PushRequest
from eupas.model.storage.checkpoint import load_checkpoint
from tests.conftest import CPU

BUDGETS = st.tuples(st.sampled_from([0.001, 0.02, 0.3, 2]), st.sampled_from([0, 1.5]))
TARGETS = st.sampled_from(["crime", "checkin"])


@pytest.fixture(scope="module", params=["checkpoint", "based"])
def either(request):
    return Predictor.restore(request.getfixturevalue(request.param), CPU)


def opened(city, predictor, epsilon, slack):
    scope = scopes.Scope.of(city, predictor.counts, None, None, torch.Generator())
    return scope, scope.budget(epsilon, slack)


def holds(bounds, values, margin=0):
    return ((bounds.low - margin <= values) & (values <= bounds.high + margin)).all()


@settings(max_examples=8)
@given(BUDGETS, st.integers(0, 100))
def test_no_feature_can_be_driven_out_of_its_range(city, either, size, seed):
    predictor = either
    scope, budget = opened(city, predictor, *size)
    ends = (scope.counts_at(budget.at(torch.full_like(budget.up, end))) for end in (-1, 1))
    ranges, generator = feature_ranges(predictor, *ends), torch.Generator().manual_seed(seed)
    point = budget.at(0.5 * budget.corner(generator)).requires_grad_()
    for name, x in predictor.features(scope.counts_at(point), predictor.regions).items():
        if x.requires_grad:
            row, column = (int(torch.randint(n, (), generator=generator)) for n in x.shape)
            (slope,) = torch.autograd.grad(x[row, column], point, retain_graph=True)
            for position in (slope.sign(), -slope.sign()):
                driven = predictor.features(scope.counts_at(budget.at(position)), predictor.regions)
                assert holds(ranges[name], driven[name], margin=1e-5), name


@pytest.mark.parametrize("radius", [0.002, 0.03, 0.5])
def test_no_kernels_part_can_be_driven_out_of_its_range(predictor, radius):
    """Each by itself and on a true box, where no slack elsewhere can hide a wrong bound."""
    clean, all_heads = predictor.description, predictor.weights.heads
    ranges = {name: Interval(x - radius, x + radius) for name, x in clean.items()}
    target, head = all_heads.targets["crime"], predictor.regions.targets["crime"].head
    for name, kernel in all_heads.kernels.items():
        heads = replace(all_heads, kernels={name: kernel})
        bounds = centre_moves(heads, target, head, clean, ranges)

        def part(features, name=name):
            return all_heads._terms(name, features, [target])[0].gather(1, head[:, None])[:, 0]

        for side in (-1, 1):
            x = {group: clean[group].clone().requires_grad_() for group in kernel.groups}
            for step in (1, 0.5, 0.5, 0.25):
                slopes = torch.autograd.grad(side * part(x).sum(), [*x.values()])
                for (group, value), slope in zip(x.items(), slopes, strict=True):
                    value.data.add_(step * radius * slope.sign())
                    value.data.clamp_(ranges[group].low, ranges[group].high)
                assert holds(bounds, part(x) - part(clean), margin=1e-6), name
            if kernel.shape == "linear":
                end = bounds.high if side > 0 else bounds.low
                torch.testing.assert_close(part(x) - part(clean), end, atol=1e-5, rtol=1e-3)


@settings(max_examples=8)
@given(BUDGETS, st.sampled_from([-1, 1]), st.integers(0, 59) | st.just(slice(None)), TARGETS)
def test_no_attack_breaks_the_bound(city, either, size, side, rows, target):
    predictor = either
    scope, budget = opened(city, predictor, *size)
    bounds = Certifier(predictor, scope, budget)(target)

    def certified_model(point):
        features = predictor.features(scope.counts_at(point), predictor.regions)
        return predictor.answer(predictor.description | features)

    attack = SignGradient(certified_model, budget, lambda a: side * a.of(target).mean[rows])
    for iterate in attack.iterates(attack.fgsm(), 4, 2):
        found = iterate.answer.of(target)
        assert holds(bounds.mean, found.mean) and holds(bounds.median, found.median)


@pytest.mark.parametrize("radius", [1e-4, 0.1, 2])
def test_a_layer_of_relus_stays_in_a_range_that_is_exact_while_none_switches(radius):
    generator = torch.Generator().manual_seed(0)
    x, inward, bias, outward = (
        torch.randn(shape, generator=generator, dtype=torch.float64)
        for shape in [(20, 3), (3, 8), (8,), (8, 2)]
    )

    def network(x):
        return (x @ inward + bias).relu() @ outward

    bounds = network(NetworkInput(Interval(x - radius, x + radius)))
    grid = torch.cartesian_prod(*[torch.linspace(-1, 1, 9, dtype=torch.float64)] * 3)
    reached = network(x + radius * grid[:, None])
    assert holds(bounds, reached, margin=1e-12)
    if radius < 0.01:
        torch.testing.assert_close((bounds.low, bounds.high), (reached.amin(0), reached.amax(0)))


def test_manhattans_bound_is_within_twice_the_attack_and_holds_the_served_model(manhattan_dir):
    checkpoint = load_checkpoint(manhattan_dir)
    predictor = Predictor.restore(checkpoint, CPU)
    found = certify(checkpoint, predictor, CertifyRequest(epsilon=0.02)).targets
    for target in found.values():
        assert target.clean_mae < target.attacked_mae < target.certified_mae
        assert target.certified_mae < 2 * target.attacked_mae and not target.outside
    for region in found["crime"].regions[::60]:
        request = PushRequest(region_id=region.region_id, epsilon=0.02, targets=["crime"])
        pushed = push(checkpoint, predictor, request).targets["crime"]
        assert region.lowest < pushed.lowest < pushed.highest < region.highest


def test_no_budget_leaves_the_served_answers(checkpoint, predictor):
    found = certify(checkpoint, predictor, CertifyRequest(epsilon=0, targets=["crime"]))
    (crime,) = found.targets.values()
    assert crime.certified_mae == pytest.approx(crime.clean_mae, rel=0.005)
    assert [r.highest for r in crime.regions] == pytest.approx(
        [r.lowest for r in crime.regions], 0.002
    )
    assert "embeddings held" in found.certifies and crime.summary.startswith("If every count")


def test_what_cannot_be_proved_is_refused(checkpoint, predictor, monkeypatch):
    heads = predictor.weights.heads
    kernels = {name: k for name, k in heads.kernels.items() if k.groups == (EMBEDDING,)}
    ridge = predictor.with_heads(replace(heads, kernels=kernels), predictor.regions.targets)
    with pytest.raises(EupasError, match="only the embedding"):
        certify(checkpoint, ridge, CertifyRequest())
    monkeypatch.setattr(scopes, "MAX_PHANTOM_PAIRS", 100)
    with pytest.raises(EupasError, match="every pair"):
        certify(checkpoint, predictor, CertifyRequest(slack=1))


@pytest.mark.cuda
def test_cuda_agrees_with_the_cpu(checkpoint, predictor):
    both = predictor, Predictor.restore(checkpoint, torch.device("cuda"))
    cpu, gpu = (certify(checkpoint, p, CertifyRequest()).targets["crime"] for p in both)
    assert gpu.certified_mae == pytest.approx(cpu.certified_mae, rel=0.01)
